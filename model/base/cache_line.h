#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

namespace capview {

/// Cores that write within the same such block of memory keep taking it from each other.
constexpr std::size_t kCacheLine = 64;

/// Empties a buffer that another core has read, to fill it again. One sweep takes back all its lines many times as
/// quickly as writes that each wait for their own.
template <typename Value>
void reclaim(std::vector<Value>& buffer) {
    static_assert(std::is_trivially_copyable_v<Value>);
    if (!buffer.empty())
        std::memset(static_cast<void*>(buffer.data()), 0, buffer.size() * sizeof(Value));
    buffer.clear();
}

} // namespace capview
