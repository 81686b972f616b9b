#pragma once

#include "model/analysis/slice.h"
#include "model/reports/table.h"

/// The reports of the command line. A report refers to its slice, which must outlive it.
namespace capview {

enum class SortKey { Self, Total, Calls, PerCall, Name };

/// Which rows a report has, and in what order.
struct RowChoice {
    std::optional<SortKey> sort; ///< Each report has its own default.
    std::size_t top = ~std::size_t{0};
    double minPercent = 0;
    /// No more rows once their self costs add up to this share.
    std::optional<double> cumulative;
    FunctionId function = kNoFunction;
};

Report functionsReport(const Slice& slice, const RowChoice& choice = {});
Report treeReport(const Slice& slice, const RowChoice& choice = {});

} // namespace capview
