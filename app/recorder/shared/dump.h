#pragma once

#include "app/recorder/shared/segment.h"

#include <string>
#include <vector>

namespace capview::recorder {

struct DumpResult {
    std::size_t threads = 0;
    std::size_t paths = 0; ///< With none, nothing is written.
    std::vector<std::string> notices;
    std::string error; ///< Why the dump was not written; the file is then as it was.
};

/// Appends a recording's dump to a file, under a lock. A notice, if given, goes into the dump.
DumpResult appendDump(const Segment& segment, const std::string& path, const std::string& notice = {});

} // namespace capview::recorder
