#pragma once

#include "model/query/function_costs.h"

namespace capview {

/// A graph's list without its hidden functions, whose self costs go to their nearest callers that are not hidden. The
/// totals and calls of the others stay the graph's own. The graph must have no negative costs.
std::vector<FunctionCost> functionCostsWithout(const CallGraph& graph, std::size_t metric,
                                               std::span<const char> isHidden);

} // namespace capview
