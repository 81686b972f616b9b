#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

namespace capview {

/// Makes room for more values in large steps: memory that is not touched yet costs nothing, and copying does.
template <typename Value>
[[gnu::always_inline]] inline void makeRoom(std::vector<Value>& values, std::size_t more = 1) {
    constexpr std::size_t kLargestStep = (64 << 20) / sizeof(Value);
    if (const std::size_t size = values.size() + more; size > values.capacity()) [[unlikely]]
        values.reserve(2 * size + std::min(6 * size, kLargestStep));
}

/// For long lists of small structs. `push_back` would build each on the stack field by field, and stall on copying it.
template <typename Value>
[[gnu::always_inline]] inline void append(std::vector<Value>& values, std::type_identity_t<Value> value) {
    makeRoom(values);
    values.emplace_back() = value;
}

} // namespace capview
