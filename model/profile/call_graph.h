#pragma once

#include "model/profile/call_tree.h"

namespace capview {

/// A function's place in a `CallGraph`.
using GraphRow = std::uint32_t;
using ArcId = std::uint32_t;

/// How far a graph's totals can be trusted, best first. Self costs and calls are always measured.
enum class TotalsAccuracy {
    Measured,
    BoundedInCycles, ///< Upper bounds for functions that call each other in a cycle.
    Estimated,       ///< Shared out among callers by call count.
};

/// A file's own figures for each function, and for each pair of caller and callee. A flat profile has no arcs.
struct CallGraph {
    std::vector<FunctionId> function; ///< One row per function.
    std::vector<CostColumns> costs;   ///< One per metric, by row. Totals count recursion once.
    std::vector<Count> calls;         ///< Empty if the input has none; single entries may be `kUnknown`.
    TotalsAccuracy accuracy = TotalsAccuracy::Measured;

    struct Arcs {
        std::vector<GraphRow> caller, callee;
        std::vector<Count> calls;             ///< `kUnknown` where the input does not say.
        std::vector<std::vector<Cost>> costs; ///< One per metric: the callee's total when called from there.
        /// One per metric: the same summed over every level of recursion. Empty where that makes no difference.
        std::vector<std::vector<Cost>> everyLevel;

        ArcId size() const { return static_cast<ArcId>(caller.size()); }
        const std::vector<Cost>& costsAtEveryLevel(std::size_t metric) const {
            return metric < everyLevel.size() && !everyLevel[metric].empty() ? everyLevel[metric] : costs[metric];
        }
    } arcs;

    GraphRow size() const { return static_cast<GraphRow>(function.size()); }

    /// For builders: adds a metric in which everything costs nothing.
    void addMetric() {
        costs.push_back({std::vector<Cost>(size()), std::vector<Cost>(size())});
        arcs.costs.emplace_back(arcs.size());
        arcs.everyLevel.emplace_back();
    }
};

} // namespace capview
