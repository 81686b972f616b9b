#include "model/analysis/row_order.h"

#include "model/base/parallel.h"
#include "model/text/caseless.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

namespace capview {
namespace {

template <typename Key>
struct Keyed {
    Key key;
    std::uint32_t row;
};

template <typename Key>
std::vector<std::uint32_t> rowsOf(const std::vector<Keyed<Key>>& keyed) {
    std::vector<std::uint32_t> rows(keyed.size());
    std::ranges::transform(keyed, rows.begin(), &Keyed<Key>::row);
    return rows;
}

} // namespace

// By eight bytes at a time, and again where those tie. Names start alike for long, and comparing whole ones would
// fetch and read those starts at every step of the sort.
std::vector<std::uint32_t> orderByText(std::size_t rows, const std::function<std::string_view(std::size_t)>& textOf) {
    using Entry = Keyed<std::uint64_t>;
    std::vector<Entry> entries(rows);
    std::vector<std::string_view> unread(rows);
    parallelForMany(rows, [&](std::size_t row) {
        entries[row].row = row;
        unread[row] = textOf(row);
    });
    for (std::vector<std::span<Entry>> ties{entries}; !ties.empty();) {
        std::span<Entry> rest = ties.back();
        ties.pop_back();
        bool hasText = false;
        for (auto& [key, row] : rest) {
            hasText |= !unread[row].empty();
            key = sortKey(unread[row]);
            unread[row].remove_prefix(std::min(sizeof key, unread[row].size()));
        }
        if (!std::ranges::is_sorted(rest, {}, &Entry::key))
            std::ranges::stable_sort(rest, {}, &Entry::key);
        while (hasText && !rest.empty()) {
            const auto next = std::ranges::upper_bound(rest, rest.front().key, {}, &Entry::key);
            if (next - rest.begin() > 1)
                ties.emplace_back(rest.begin(), next);
            rest = {next, rest.end()};
        }
    }
    return rowsOf(entries);
}

std::vector<std::uint32_t>
orderByValue(std::size_t rows, const std::function<std::optional<double>(std::size_t)>& valueOf, std::size_t wanted) {
    using Entry = Keyed<double>;
    const auto entryOf = [&](std::uint32_t row) {
        return Entry{valueOf(row).value_or(-std::numeric_limits<double>::infinity()), row};
    };
    const auto all = std::views::iota(0U, static_cast<std::uint32_t>(rows));
    constexpr std::size_t kFew = 16;
    if (wanted > rows / kFew) {
        std::vector<Entry> entries(rows);
        std::ranges::transform(all, entries.begin(), entryOf);
        std::ranges::stable_sort(entries, std::greater(), &Entry::key);
        return rowsOf(entries);
    }
    std::vector<Entry> first(wanted);
    std::ranges::partial_sort_copy(all | std::views::transform(entryOf), first, [](const Entry& a, const Entry& b) {
        return a.key != b.key ? a.key > b.key : a.row < b.row;
    });
    std::vector<std::uint32_t> order = rowsOf(first), taken = order;
    std::ranges::sort(taken);
    order.reserve(rows);
    std::ranges::set_difference(all, taken, std::back_inserter(order));
    return order;
}

} // namespace capview
