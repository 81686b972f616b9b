#include "model/profile/decimal_scale.h"

#include <algorithm>
#include <utility>

namespace capview {

void shiftAll(std::vector<Cost>& costs, int exponent) {
    if (exponent != 0)
        for (Cost& cost : costs)
            cost = shifted(cost, exponent);
}

int DecimalScale::adapt(Decimal number) {
    constexpr int kMostDecimals = 9;
    // Leaves room to merge a thousand such files.
    constexpr double kRoom = 0x1p53;
    for (; number.exponent < 0 && number.digits % 10 == 0; ++number.exponent)
        number.digits /= 10;
    int wanted = std::clamp(-number.exponent, decimals_, kMostDecimals);
    while (wanted > 0 && sum_ * static_cast<double>(shifted(1, wanted)) > kRoom)
        --wanted;
    return wanted - std::exchange(decimals_, wanted);
}

} // namespace capview
