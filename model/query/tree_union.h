#pragma once

#include "model/query/tree_order.h"

/// Lays trees over each other by call path, to merge or to compare them. The result is written once, in its final
/// order: with millions of nodes, what takes the time is touching new memory.
namespace capview {

struct Layer {
    const CallTree* tree = nullptr;
    std::size_t metric = 0; ///< Orders siblings.
    /// Siblings go by the greater of the two sides' totals, each times its `scale`.
    std::size_t side = 0;
    double scale = 1;
    std::span<const FunctionId> ids; ///< The union's id for each of the tree's functions; empty if they are the same.
    /// To reshape the tree: for each node, itself, or an ancestor that is its own host and takes the node's children,
    /// or `kNoNode` to leave out its subtree. Only hosts get a place.
    std::span<const NodeId> hosts;
    std::vector<NodeId> places; ///< Set by `unitedShape`: the union's node for each of the tree's.
};

/// Every call path of the layers, without figures. `functions` is the number of ids in the union.
CallTree unitedShape(std::span<Layer> layers, std::size_t functions, ChildOrder order);

/// Gives their shape the sums of the figures of all their nodes that have a place. Its metrics are theirs, from
/// `firstMetric` on.
void addFigures(CallTree& shape, std::span<const Layer> layers, Columns columns, std::size_t firstMetric = 0);

} // namespace capview
