#pragma once

#include <cstddef>
#include <iosfwd>

namespace capview::bench {

/// Writes a callgrind file in which nine functions in ten form one cycle, and whose costs add up.
/// 100,000 functions take about 38 MB. The same seed gives the same file.
void writeCallgrindCycle(std::ostream& out, std::size_t functions, unsigned seed);

} // namespace capview::bench
