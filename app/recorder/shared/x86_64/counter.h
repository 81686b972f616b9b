#pragma once

#include <cstdint>
#include <string_view>

namespace capview::recorder {

/// The kernel's name for the counter, as a clock source.
constexpr std::string_view kCounterName = "tsc";

inline std::int64_t readCounter() {
    return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
}

} // namespace capview::recorder
