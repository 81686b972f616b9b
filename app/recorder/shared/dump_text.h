#pragma once

#include "app/recorder/shared/segment.h"
#include "app/recorder/shared/snapshot.h"

#include <string>
#include <vector>

namespace capview::recorder {

// The text of a dump. See docs/cap-format.md.

/// The line in the dump of a process that could not reach the collector of its run.
constexpr std::string_view kWrittenByProcess = "Written by: the process";

/// Whether more dumps of the run follow one that the collector wrote. Either line can be written over the other.
constexpr std::string_view kSequel = "More dumps: yes", kNoSequel = "More dumps: no ";

/// Starts a notice of a loss that makes the figures too low, so that no gate passes on them.
constexpr std::string_view kDamage = "Damage: ";

/// Throws a `system_error` if the file does not take it all.
void writeDump(int file, const Segment& segment, const Snapshot& snapshot, bool hasSequelLine);

/// A dump that has nothing but notices.
std::string dumpOfNotices(const std::string& program, std::uint64_t run, const std::vector<std::string>& notices);

} // namespace capview::recorder
