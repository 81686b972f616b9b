#pragma once

#include <QtNumeric>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace capview {

using Cost = std::int64_t;
using Count = std::int64_t;

/// Stands for a count or a call's length that the input does not give. Unknown is never zero.
constexpr std::int64_t kUnknown = std::numeric_limits<std::int64_t>::min();

[[noreturn]] void refuseOverflow();

inline void addTo(Cost& sum, Cost value) {
    if (qAddOverflow(sum, value, &sum) || sum == kUnknown) [[unlikely]]
        refuseOverflow();
}

/// For counts: a sum with an unknown part is unknown.
inline void addOrUnknown(Count& sum, Count value) {
    if (sum == kUnknown || value == kUnknown)
        sum = kUnknown;
    else
        addTo(sum, value);
}

inline Cost multiplied(Cost value, Cost factor) {
    Cost product = 0;
    if (qMulOverflow(value, factor, &product) || product == kUnknown) [[unlikely]]
        refuseOverflow();
    return product;
}

inline Cost difference(Cost value, Cost less) {
    addTo(value, multiplied(less, -1));
    return value;
}

/// `value * 10^exponent`, rounded to nearest. Refuses overflow.
Cost shifted(Cost value, int exponent);

/// Rounds to nearest. Refuses what does not fit.
Cost roundedCost(double value);

/// A share in percent; none when there is nothing to divide by.
using Share = std::optional<double>;

inline Share shareOf(double part, double whole) {
    return whole == 0 ? Share() : 100 * part / whole;
}

} // namespace capview
