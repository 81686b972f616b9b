#pragma once

#include "model/profile/call_tree.h"

#include <algorithm>

namespace capview {

/// Every node but the root, with each node's children together and sorted, for `CallTree::arranged`. Ties keep their
/// order.
template <typename Before>
std::vector<NodeId> siblingsSorted(const CallTree& tree, Before before) {
    std::vector<NodeId> nodes;
    nodes.reserve(tree.size());
    for (NodeId parent = kRoot; parent < tree.size(); ++parent) {
        const std::size_t first = nodes.size();
        for (const NodeId child : tree.children(parent))
            nodes.push_back(child);
        if (nodes.size() > first + 1)
            std::sort(nodes.begin() + first, nodes.end(),
                      [&](NodeId a, NodeId b) { return before(a, b) || (!before(b, a) && a < b); });
    }
    return nodes;
}

/// The same tree with each node's heaviest child first.
CallTree sortedByCost(const CallTree& tree, std::size_t metric);

/// The heaviest child at each step, from `start`, which it includes, down to a leaf or to children without cost.
std::vector<NodeId> criticalPath(const CallTree& tree, std::size_t metric, NodeId start = kRoot);

/// For each node of `from`, the node of `to` with the same call path, or `kNoNode`.
std::vector<NodeId> matchNodes(const CallTree& from, const FunctionTable& fromFunctions, const CallTree& to,
                               const FunctionTable& toFunctions);

} // namespace capview
