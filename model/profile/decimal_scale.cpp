#include "model/profile/decimal_scale.h"

#include <algorithm>
#include <cmath>

namespace capview {

void DecimalScale::adapt(Decimal number, std::vector<Cost>& earlier) {
    constexpr int kMostDecimals = 9;
    // Leaves room to merge a thousand such files.
    constexpr double kRoom = 0x1p53;
    for (; number.exponent < 0 && number.digits % 10 == 0; ++number.exponent)
        number.digits /= 10;
    int wanted = std::clamp(-number.exponent, decimals_, kMostDecimals);
    while (wanted > 0 && sum_ * std::pow(10, wanted) > kRoom)
        --wanted;
    if (wanted == decimals_)
        return;
    for (Cost& cost : earlier)
        cost = shifted(cost, wanted - decimals_);
    decimals_ = wanted;
}

} // namespace capview
