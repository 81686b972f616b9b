#pragma once

#include "model/profile/graph_index.h"

namespace capview {

/// How cost passes from the program, along the arcs, to the functions that spend it. What enters a group of
/// functions is what the group spends and passes on, even where the file's figures do not quite add up.
struct GraphFlow {
    std::vector<double> spent;   ///< By row: the self cost.
    std::vector<double> through; ///< By row: that, and all that its arcs carry.
    std::vector<double> entry;   ///< By row: what it gets straight from the program.
    std::vector<double> carried; ///< By arc. Nothing for a function's arc to itself.
    std::vector<GraphRow> roots; ///< Every function can be reached from one of these.
};

/// Callers share a callee by their arcs' costs or, if totals are estimates, by their calls, as in gprof.
/// Only the self costs that have `sign` (1 or -1) flow, without that sign.
GraphFlow flowOf(const CallGraph& graph, const GraphIndex& index, std::size_t metric, int sign = 1);

/// Whole numbers in the proportions of `weights` that add up to `total`. If there is no weight, the last gets it all.
std::vector<Cost> sharedOut(Cost total, std::span<const double> weights);

} // namespace capview
