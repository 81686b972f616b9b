#pragma once

#include <memory>
#include <vector>

/// Filling a large table in pages of 4 KB spends more time in the kernel than in the program.
namespace capview {

/// Asks for large pages behind memory that has not been touched yet. Does nothing for a small block.
void preferLargePages(void* memory, std::size_t bytes);

/// `reserve`, on large pages.
template <typename Value>
void reserveLarge(std::vector<Value>& values, std::size_t count) {
    if (count <= values.capacity())
        return;
    std::vector<Value> larger;
    larger.reserve(count);
    preferLargePages(larger.data(), count * sizeof(Value));
    larger.assign(values.begin(), values.end());
    values.swap(larger);
}

/// An allocator for containers that grow by themselves.
template <typename Value>
struct LargePages {
    using value_type = Value;

    LargePages() = default;
    template <typename Other>
    LargePages(const LargePages<Other>&) {}
    bool operator==(const LargePages&) const = default;

    Value* allocate(std::size_t count) {
        Value* const values = std::allocator<Value>().allocate(count);
        preferLargePages(values, count * sizeof(Value));
        return values;
    }
    void deallocate(Value* values, std::size_t count) { std::allocator<Value>().deallocate(values, count); }
};

} // namespace capview
