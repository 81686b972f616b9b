#pragma once

#include "model/io/scan.h"

namespace capview {

/// Takes a last `:12` off a place such as `read.c:12`.
inline std::optional<std::uint32_t> takeLastNumber(std::string_view& place) {
    const std::size_t colon = findLast(place, ':');
    const auto number = colon == place.npos ? std::nullopt : parseInteger<std::uint32_t>(place.substr(colon + 1));
    if (number)
        place = place.substr(0, colon);
    return number;
}

} // namespace capview
