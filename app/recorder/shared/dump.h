#pragma once

#include "app/recorder/shared/dump_text.h"
#include "app/recorder/shared/observation.h"
#include "app/recorder/shared/segment.h"
#include "app/recorder/shared/symbols.h"

#include <string>
#include <vector>

namespace capview::recorder {

struct DumpResult {
    std::size_t threads = 0;
    std::size_t paths = 0;      ///< With none, nothing is written.
    off_t start = 0, bytes = 0; ///< In the file.
    std::vector<std::string> notices;
    std::string error; ///< Why the dump was not written; the file is then as it was.
};

/// Appends a recording's dump to an open file, under a lock. The notices go into the dump.
DumpResult appendDump(const Segment& segment, int file, SymbolCache& symbols, const std::vector<std::string>& notices,
                      const Observation& observation);
/// Appends a dump that has nothing but notices, for those of a run that have no other. Returns its start.
off_t appendNotices(int file, const std::string& program, std::uint64_t run, const std::vector<std::string>& notices);

/// Says in the collector's dump at `start` whether more of its run follow. That is how a reader can tell a file that
/// was cut between two dumps. The file must be open for reading too.
void setSequel(int file, off_t start, bool hasSequel);

/// The notice about processes for which there was no memory.
std::string missingProcesses(std::size_t count);

/// Has the recording's collector dump it; without one, appends to the file of that name, which only its owner may read.
DumpResult dumpTo(const Segment& segment, const std::string& path);

} // namespace capview::recorder
