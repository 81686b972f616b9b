#pragma once

#include <optional>
#include <string>

namespace capview::json {

/// What a string with its quotes says; none if it has a flaw.
std::optional<std::string> parsedString(std::string quoted);

/// What the inside of a flawed string was meant to say. One with a bad escape has none at all, like a Windows path.
std::string mendedString(std::string_view inside);

} // namespace capview::json
