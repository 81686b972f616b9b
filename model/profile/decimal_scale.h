#pragma once

#include "model/io/scan.h"

#include <vector>

namespace capview {

/// Turns numbers that may have fractions into costs, with as many decimals as they need and their sum has room for.
class DecimalScale {
public:
    int decimals() const { return decimals_; }

    /// Makes room for one more number. Returns the power of ten by which the costs given so far must be moved.
    int admit(const Decimal& number) {
        sum_ += std::abs(number.exponent == 0 ? static_cast<double>(number.digits) : number.toDouble());
        return number.exponent < 0 || decimals_ > 0 ? adapt(number) : 0;
    }

    /// `number` as a cost. If that takes another scale, `earlier`, the costs given so far, are moved to it.
    Cost convert(const Decimal& number, std::vector<Cost>& earlier) {
        if (const int exponent = admit(number))
            shiftAll(earlier, exponent);
        return number.scaled(decimals_);
    }

    static void shiftAll(std::vector<Cost>& costs, int exponent);

private:
    int adapt(Decimal number);

    int decimals_ = 0;
    double sum_ = 0;
};

} // namespace capview
