#pragma once

#include <algorithm>
#include <string_view>

namespace capview {

/// Whether this is a frame that dotnet-trace, PerfView or pyinstrument puts into a stack, and not code that ran.
inline bool isPseudoFrame(std::string_view name) {
    constexpr std::string_view kNames[] = {"CPU_TIME",     "UNMANAGED_CODE_TIME", "BLOCKED_TIME", "Threads",
                                           "(Activities)", "(Non-Activities)",    "[self]",       "[await]"};
    constexpr std::string_view kStarts[] = {"Process64 ", "Process32 ", "Thread (", "Activity "};
    return std::ranges::count(kNames, name) > 0 ||
           std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

} // namespace capview
