#pragma once

#include "model/profile/graph_flow.h"

namespace capview {

/// The call paths through a graph that are worth showing, as a tree with parents first and the program at `kRoot`.
/// A call to a function that is already on the path is a loop back to it, and adds no step.
struct GraphPaths {
    struct Step {
        NodeId parent = kNoNode;
        GraphRow row = 0;
        ArcId arc = 0; ///< From the parent, unless that is the program.
    };
    struct Loop {
        NodeId from, to;
        ArcId arc;
    };
    std::vector<Step> steps{{}};
    std::vector<Loop> loops; ///< Those to later steps come first.
};

/// The heaviest paths, up to `budget` steps, and then one step for each function that has none yet. The step at the end
/// of each `opened` path then gets all its callees, and a part of that budget again for what lies below them.
GraphPaths heaviestPaths(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow, std::size_t budget,
                         std::span<const std::vector<GraphRow>> opened = {});

} // namespace capview
