#pragma once

#include <cstdlib>
#include <new>
#include <vector>

namespace capview {

template <typename Value>
struct ZeroedAllocator {
    using value_type = Value; // NOLINT(readability-identifier-naming)

    Value* allocate(std::size_t count) {
        void* memory = std::calloc(count, sizeof(Value));
        return memory ? static_cast<Value*>(memory) : throw std::bad_alloc();
    }
    void deallocate(Value* memory, std::size_t /*count*/) { std::free(memory); }
    void construct(Value* /*zero*/) {}
    bool operator==(const ZeroedAllocator&) const = default;
};

/// A column of zeros whose pages cost nothing until they are written, for marks on a few of millions of nodes.
/// Make a new one to clear it: one that shrinks and grows again keeps its old values.
template <typename Value>
using Zeroed = std::vector<Value, ZeroedAllocator<Value>>;

} // namespace capview
