#pragma once

#include <cstddef>
#include <vector>

namespace capview {

void* allocateZeros(std::size_t bytes);
void freeZeros(void* memory, std::size_t bytes);

template <typename Value>
struct ZeroedAllocator {
    using value_type = Value; // NOLINT(readability-identifier-naming)

    Value* allocate(std::size_t count) { return static_cast<Value*>(allocateZeros(count * sizeof(Value))); }
    void deallocate(Value* memory, std::size_t count) { freeZeros(memory, count * sizeof(Value)); }
    void construct(Value* /*zero*/) {}
    bool operator==(const ZeroedAllocator&) const = default;
};

/// A column of zeros whose pages cost nothing until they are written, for marks on a few of millions of nodes.
/// Make a new one to clear it: one that shrinks and grows again keeps its old values.
template <typename Value>
using Zeroed = std::vector<Value, ZeroedAllocator<Value>>;

} // namespace capview
