#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace capview::heaptrack {

constexpr std::uint64_t kNoNumber = ~std::uint64_t{0};

/// Removes the first word. Returns `kNoNumber`, which is no index of anything, unless that is a hexadecimal number.
std::uint64_t takeNumber(std::string_view& text);

/// A run of lines, for `readInBatches`. Nearly all are like `+ 1f` or `- 1f`, and those are turned into numbers here.
struct Lines {
    /// The index of a kind of block, times two, plus one for an allocation.
    using Event = std::uint32_t;
    struct Other {
        std::size_t eventsBefore;
        std::string_view text;
    };

    std::string text;
    bool hasEvents = true; ///< False to leave all lines as text.
    /// Only the first `eventCount` are of this run.
    std::vector<Event> events;
    std::size_t eventCount = 0;
    std::vector<Other> others;

    void parse();
};

} // namespace capview::heaptrack
