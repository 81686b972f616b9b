#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// The order of a table's rows, as indexes. Ties keep the order they had.
namespace capview {

/// From A, whatever the case.
std::vector<std::uint32_t> orderByText(std::size_t rows, const std::function<std::string_view(std::size_t)>& textOf);
/// From the greatest, with the unknown last. Rows past the first `wanted` follow in any order.
std::vector<std::uint32_t> orderByValue(std::size_t rows,
                                        const std::function<std::optional<double>(std::size_t)>& valueOf,
                                        std::size_t wanted = SIZE_MAX);

} // namespace capview
