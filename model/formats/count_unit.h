#pragma once

#include "model/base/metric.h"
#include "model/io/scan.h"

namespace capview {

/// What the counts stand for in a format that names no unit.
struct CountUnit {
    Metric metric;
    int exponent = 0; ///< From a count to a time in nanoseconds.

    Decimal costOf(const Decimal& count) const { return metric.isTime() ? Decimal{count.scaled(exponent)} : count; }
};

/// For `ms`, `bytes`, or any other word. Without one, the counts are samples.
inline CountUnit countUnitOf(const std::string& unit) {
    if (const std::optional<int> exponent = nanosecondExponentOf(unit))
        return {{"time", "ns", 0, Metric::Kind::Elapsed, Metric::Method::Sampled}, *exponent};
    return {unit.empty() ? Metric{"samples", "samples"} : Metric{unit, unit}};
}

} // namespace capview
