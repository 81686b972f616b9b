#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Points in time, in nanoseconds from a start.
namespace capview {

/// `1.25 s`, with the digits that tell it from a moment `step` later, less the zeros at its end.
std::string formatMoment(std::int64_t moment, std::int64_t step);

/// Reads `1.5s`, `200ms`, `30us`, `5ns` or `2min`. Only 0 needs no unit.
std::optional<std::int64_t> parseMoment(std::string_view text);

} // namespace capview
