#include "model/analysis/row_order.h"

#include "model/caseless.h"

#include <algorithm>
#include <limits>

namespace capview {
namespace {

template <typename KeyOf, typename Before = std::less<>>
std::vector<std::uint32_t> orderBy(std::size_t count, const KeyOf& keyOf, Before before = {}) {
    std::vector<std::pair<decltype(keyOf(0)), std::uint32_t>> keyed;
    keyed.reserve(count);
    for (std::uint32_t row = 0; row < count; ++row)
        keyed.emplace_back(keyOf(row), row);
    std::stable_sort(keyed.begin(), keyed.end(),
                     [&](const auto& a, const auto& b) { return before(a.first, b.first); });
    std::vector<std::uint32_t> rows(count);
    std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

} // namespace

std::vector<std::uint32_t> orderByText(std::size_t rows, const std::function<std::string_view(std::size_t)>& textOf) {
    return orderBy(rows, textOf, sortsBefore);
}

std::vector<std::uint32_t> orderByValue(std::size_t rows,
                                        const std::function<std::optional<double>(std::size_t)>& valueOf) {
    return orderBy(rows,
                   [&](std::size_t row) { return -valueOf(row).value_or(-std::numeric_limits<double>::infinity()); });
}

} // namespace capview
