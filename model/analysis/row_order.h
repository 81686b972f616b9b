#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// The order of a table's rows, as indexes. Ties keep the order they had.
namespace capview {

/// Text as it is compared when case does not matter.
std::string sortKeyOf(std::string text);
/// From A.
std::vector<std::uint32_t> orderByText(const std::vector<std::string>& keys);
/// From the greatest, with the unknown last.
std::vector<std::uint32_t> orderByValue(std::size_t rows,
                                        const std::function<std::optional<double>(std::size_t)>& valueOf);

} // namespace capview
