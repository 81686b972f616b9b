#include "model/analysis/row_order.h"

#include <algorithm>
#include <limits>

namespace capview {
namespace {

template <typename KeyOf>
std::vector<std::uint32_t> orderBy(std::size_t count, KeyOf keyOf) {
    std::vector<std::pair<decltype(keyOf(0)), std::uint32_t>> keyed;
    keyed.reserve(count);
    for (std::uint32_t row = 0; row < count; ++row)
        keyed.emplace_back(keyOf(row), row);
    std::sort(keyed.begin(), keyed.end());
    std::vector<std::uint32_t> rows(count);
    std::ranges::transform(keyed, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

} // namespace

std::string sortKeyOf(std::string text) {
    std::ranges::transform(text, text.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return text;
}

std::vector<std::uint32_t> orderByText(const std::vector<std::string>& keys) {
    return orderBy(keys.size(), [&](std::size_t row) { return std::string_view(keys[row]); });
}

std::vector<std::uint32_t> orderByValue(std::size_t rows,
                                        const std::function<std::optional<double>(std::size_t)>& valueOf) {
    return orderBy(rows,
                   [&](std::size_t row) { return -valueOf(row).value_or(-std::numeric_limits<double>::infinity()); });
}

} // namespace capview
