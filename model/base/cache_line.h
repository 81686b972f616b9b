#pragma once

#include <cstddef>

namespace capview {

/// Cores that write within the same such block of memory keep taking it from each other.
constexpr std::size_t kCacheLine = 64;

} // namespace capview
