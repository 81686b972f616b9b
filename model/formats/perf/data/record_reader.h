#pragma once

#include "model/base/notices.h"
#include "model/formats/perf/data/record.h"

#include <functional>
#include <span>

namespace capview::perf {

/// Puts the next bytes of a run of records into some room, and says how many. 0 is the end.
using RecordBytes = std::function<std::size_t(std::span<char>)>;

/// Hands on the kernel's records in order of time, unpacked and identified, each as soon as its place is certain.
/// perf's own records go into `header`. A recording has several `parts` if several threads wrote it.
void readRecords(std::span<const RecordBytes> parts, Header& header, Notices& notices,
                 const std::function<void(const Record&)>& use);

} // namespace capview::perf
