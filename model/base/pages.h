#pragma once

#include <algorithm>
#include <future>
#include <span>
#include <vector>

/// Hints about the pages of large columns. They save time or memory, and change no result.
/// Huge pages are not asked for. They speed up a load that follows another, but in a virtual machine that gives idle
/// memory back to its host, they made a first load take up to twice as long.
namespace capview {

/// Gives back the pages that lie wholly within these bytes, which must never be read again.
void discard(std::span<const std::byte> bytes);

/// The system hands out a page of memory when it is first touched, which takes longer than filling it. For columns that
/// one thread fills, this has another core ask for the pages that come next.
class RoomAhead {
public:
    /// Call it for each new row.
    template <typename... Values>
    void keep(std::size_t rows, const std::vector<Values>&... columns) {
        if (rows % kStep == 0 && rows > kStep) [[unlikely]]
            ask({roomOf(columns, rows + kStep, rows + 2 * kStep)...});
    }
    /// For a column that grows in other steps: these rows are wanted soon.
    template <typename Value>
    void keep(const std::vector<Value>& column, std::size_t first, std::size_t end) {
        ask({roomOf(column, first, end)});
    }
    void ask(std::vector<std::span<const std::byte>> ranges);

private:
    static constexpr std::size_t kStep = 32 << 10;

    template <typename Value>
    static std::span<const std::byte> roomOf(const std::vector<Value>& column, std::size_t first, std::size_t end) {
        const auto at = [&](std::size_t row) { return column.data() + std::min(row, column.capacity()); };
        return std::as_bytes(std::span(at(first), at(end)));
    }

    std::future<void> asked_;
};

} // namespace capview
