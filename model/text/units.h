#pragma once

#include "model/base/counts.h"
#include "model/base/metric.h"

#include <string>

/// Figures as people read them. The window and the reports share these, in every locale.
namespace capview {

/// `241 ms`, `1.50 MiB`, or a plain number in a unit that has no larger ones.
std::string formatCost(Cost cost, const Metric& metric);
/// `formatCost` for little room: a plain number of a million or more is rounded, as in `9.60 G`.
std::string formatBriefCost(Cost cost, const Metric& metric);
/// `formatCost` for a mean, which need not be whole.
std::string formatMean(std::optional<double> cost, const Metric& metric);
/// `formatCost`, with the unit named even where that leaves it out: `285 samples`.
std::string formatCostWithUnit(Cost cost, const Metric& metric);
/// `12.3 %`.
std::string formatShare(Share share);
/// `+1.20 ms`, `-3`.
std::string formatChange(Cost change, const Metric& metric);
/// `+12.3 %`.
std::string formatGrowth(Share growth);
/// Every digit, for other programs to read: `334.618`.
std::string formatExact(Cost cost, int decimals);

/// `0x4a1f`.
std::string hexAddress(std::uint64_t address);

} // namespace capview
