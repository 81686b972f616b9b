#include "model/base/cost.h"

#include "model/base/error.h"

#include <array>
#include <cmath>

namespace capview {
namespace {

constexpr int kLargestPower = 18;
constexpr auto kPowersOfTen = [] {
    std::array<Cost, kLargestPower + 1> powers{1};
    for (int exponent = 1; exponent <= kLargestPower; ++exponent)
        powers[exponent] = powers[exponent - 1] * 10;
    return powers;
}();

} // namespace

void refuseOverflow() {
    throw Error("its figures add up to more than 64 bits can hold");
}

Cost shifted(Cost value, int exponent) {
    if (value == 0 || exponent < -kLargestPower)
        return 0;
    if (exponent > kLargestPower)
        refuseOverflow();
    if (exponent >= 0)
        return multiplied(value, kPowersOfTen[exponent]);
    const Cost divisor = kPowersOfTen[-exponent];
    return value / divisor + value % divisor * 2 / divisor;
}

Cost roundedCost(double value) {
    if (!(std::abs(value) < 0x1p63))
        refuseOverflow();
    return std::llround(value);
}

} // namespace capview
