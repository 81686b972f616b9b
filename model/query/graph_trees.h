#pragma once

#include "model/profile/profile.h"
#include "model/query/graph_focus.h"

/// Trees for profiles that hold none.
namespace capview {

/// The sum of the smaller calls is no function, so no path leads to it and no finding names it.
inline bool isSmallerCalls(const FunctionTable& names, FunctionId function) {
    return names.linkerName(function) == kSmallerCallsName;
}

/// Which part of a graph to make a tree of, and in how much detail.
struct Estimate {
    std::optional<GraphFocus> focus;
    /// Paths from the program or the focus whose last call shows every callee, and no sum of smaller calls.
    std::vector<std::vector<GraphRow>> opened;
    std::size_t budget = 100'000;
};

/// A tree estimated from the arcs, assuming that a function spends its cost the same way whoever calls it.
/// Recursion is folded into the outermost call. It has every function once and at most `budget` repeats, heaviest
/// first, and adds up to the total of the graph or the focus. Calls are given only where they are exact. Other metrics
/// would need other paths, so they are left at zero. `names` must have been through `settle`.
CallTree estimatedTree(const CallGraph& graph, const FunctionTable& names, std::size_t metric,
                       const Estimate& estimate = {});

/// The program, its modules, and their functions.
CallTree moduleTree(const CallGraph& graph, const FunctionTable& names);

} // namespace capview
