#pragma once

#include "model/base/cost.h"

#include <string>

/// Counts as people read them, in every locale.
namespace capview {

/// Shown for a figure that is unknown, or a share with nothing to divide by.
constexpr const char* kDash = "–";

/// Puts commas between the thousands of a written number.
std::string grouped(std::string number);

/// `1,234,567`.
std::string formatCount(Count count);

/// `1 call`, `1,234 calls`, `2 processes`.
std::string counted(Count count, std::string_view noun);

} // namespace capview
