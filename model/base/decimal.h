#pragma once

#include "model/base/cost.h"

#include <cmath>

namespace capview {

/// A number exactly as written: `digits * 10^exponent`.
struct Decimal {
    Cost digits = 0;
    int exponent = 0;

    /// The number as a whole count of `10^-decimals`. Refuses overflow.
    Cost scaled(int decimals) const { return exponent + decimals == 0 ? digits : shifted(digits, exponent + decimals); }
    double toDouble() const { return static_cast<double>(digits) * std::pow(10, exponent); }
};

} // namespace capview
