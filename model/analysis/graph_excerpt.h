#pragma once

#include "model/query/slice.h"

namespace capview {

/// As much of a slice's call graph as can be drawn and read. Its figures are those of the list and of the callers.
struct GraphExcerpt {
    struct Arc {
        std::size_t caller = 0, callee = 0; ///< Among the boxes.
        Count calls = kUnknown;
        Cost cost = kUnknown;
        bool isInCycle = false; ///< The callee leads back to the caller, or is the caller.
    };

    std::vector<FunctionCost> boxes;
    std::vector<Arc> arcs;
    std::size_t arcsLeftOut = 0; ///< Between the boxes.
    std::string caption;         ///< Says what it holds, and what it leaves out.

    /// How thick to draw an arc: from 0, to 1 for the costliest.
    double weightOf(const Arc& arc) const;
    /// `boxes.size()` if it has none.
    std::size_t boxOf(FunctionId function) const;
};

/// The `centre`, which is the first box, with its heaviest callers and callees and theirs. For `kNoFunction`, the 80
/// functions with the greatest totals. The other boxes have at least the given share. Throws an `Error` if there are
/// none.
GraphExcerpt excerptOf(const Slice& slice, FunctionId centre, double leastPercent = 0);

/// An arc's cost and its calls, as far as they are known.
std::vector<std::string> labelOf(const GraphExcerpt::Arc& arc, const Metric& metric);

} // namespace capview
