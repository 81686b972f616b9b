#pragma once

#include "model/base/decimal.h"

#include <vector>

namespace capview {

/// Multiplies each cost by `10^exponent`.
void shiftAll(std::vector<Cost>& costs, int exponent);

/// Finds the decimals that numbers with fractions need as costs, and that their sum has room for.
class DecimalScale {
public:
    int decimals() const { return decimals_; }

    /// Makes room for one more number. Returns the power of ten by which the costs given so far must be moved.
    int admit(const Decimal& number) {
        sum_ += std::abs(number.exponent == 0 ? static_cast<double>(number.digits) : number.toDouble());
        return number.exponent < 0 || decimals_ > 0 ? adapt(number) : 0;
    }

private:
    int adapt(Decimal number);

    int decimals_ = 0;
    double sum_ = 0;
};

} // namespace capview
