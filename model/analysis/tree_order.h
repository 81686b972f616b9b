#pragma once

#include "model/profile/call_tree.h"

#include <algorithm>

namespace capview {

class Slice;

/// Every node but the root, with each node's children together and the heaviest first, for `CallTree::arranged`. Ties
/// keep their order. The nodes need not be in pre-order.
std::vector<NodeId> heaviestFirst(const std::vector<NodeId>& parent, const std::vector<Cost>& weight);

/// The same tree with each node's heaviest child first.
CallTree sortedByCost(const CallTree& tree, std::size_t metric);

/// The heaviest child at each step, from `start`, which it includes, down to a leaf or to children without cost.
std::vector<NodeId> criticalPath(const CallTree& tree, const std::vector<Cost>& total, NodeId start = kRoot);
/// Passes over the stand-ins for smaller calls in an estimated tree.
std::vector<NodeId> criticalPath(const Slice& slice, NodeId start = kRoot);
inline std::vector<NodeId> criticalPath(const CallTree& tree, std::size_t metric, NodeId start = kRoot) {
    return criticalPath(tree, tree.costs[metric].total, start);
}

/// For each node of `from`, the node of `to` with the same call path, or `kNoNode`.
std::vector<NodeId> matchNodes(const CallTree& from, const FunctionTable& fromFunctions, const CallTree& to,
                               const FunctionTable& toFunctions);

} // namespace capview
