#pragma once

#include "model/io/scan.h"

#include <vector>

namespace capview {

/// Turns numbers that may have fractions into costs, with as many decimals as they need and their sum has room for.
class DecimalScale {
public:
    int decimals() const { return decimals_; }

    /// `number` as a cost. If that takes another scale, `earlier`, the costs given so far, are moved to it.
    Cost convert(const Decimal& number, std::vector<Cost>& earlier) {
        sum_ += std::abs(number.exponent == 0 ? static_cast<double>(number.digits) : number.toDouble());
        if (number.exponent < 0 || decimals_ > 0)
            adapt(number, earlier);
        return number.scaled(decimals_);
    }

private:
    void adapt(Decimal number, std::vector<Cost>& earlier);

    int decimals_ = 0;
    double sum_ = 0;
};

} // namespace capview
