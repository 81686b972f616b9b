#pragma once

#include "model/query/slice.h"

namespace capview {

/// The calls between one function and another.
struct Edge {
    FunctionId function = kNoFunction; ///< The other one. `kProgramFunction` calls the outermost functions.
    Count calls = 0;                   ///< `kUnknown` where the input has none.
    Cost cost = 0;                     ///< The callee's total in these calls. A call inside another counts once.
    NodeId node = kNoNode;             ///< The other function's node in the heaviest such call; none for a graph.
    Cost before = 0;                   ///< Where `cost` is a change: what it was.
};

/// Heaviest first.
struct Neighbours {
    std::vector<Edge> callers, callees;
};

/// From the file's own arcs if the slice has them. A flat profile has no neighbours.
Neighbours neighboursOf(const Slice& slice, FunctionId function);
/// The same for each of several functions, at the cost of one.
std::vector<Neighbours> neighboursOf(const Slice& slice, std::span<const FunctionId> functions);

} // namespace capview
