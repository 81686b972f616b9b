#pragma once

#include "model/profile/graph_flow.h"

namespace capview {

/// Some calls of one function of a graph, with all that they call.
struct GraphFocus {
    /// The function, after any that are known to have called it. A call back to one of these is folded away.
    std::vector<GraphRow> path;
    Cost cost = 0; ///< Of those calls: the function's total, if they are all.
};

/// The flow that starts at the focus. Its self cost, and its calls of all that is not in a cycle with it, are the
/// file's own. The graph must have no negative costs.
GraphFlow flowFrom(const GraphFocus& focus, const CallGraph& graph, const GraphIndex& index, std::size_t metric);

/// Each function's and each arc's part in the focus, assuming that a function spends its cost the same way whoever
/// calls it. Other metrics are left at zero, and calls are given only where the focus makes them all.
CallGraph graphWithin(const GraphFocus& focus, const CallGraph& graph, const GraphIndex& index, std::size_t metric);

} // namespace capview
