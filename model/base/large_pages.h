#pragma once

#include <vector>

namespace capview {

/// Asks the system for large pages. First touching a column of small ones takes longer than most work on it.
void preferLargePages(void* start, std::size_t bytes);

template <typename Value>
void reserveLarge(std::vector<Value>& column, std::size_t size) {
    if (size <= column.capacity())
        return;
    std::vector<Value> larger;
    larger.reserve(size);
    preferLargePages(larger.data(), size * sizeof(Value));
    larger.insert(larger.end(), std::move_iterator(column.begin()), std::move_iterator(column.end()));
    column = std::move(larger);
}

/// For a column with a row for each node.
template <typename Value>
std::vector<Value> largeColumn(std::size_t size, const Value& value = {}) {
    std::vector<Value> column;
    reserveLarge(column, size);
    column.resize(size, value);
    return column;
}

} // namespace capview
