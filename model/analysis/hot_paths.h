#pragma once

#include "model/analysis/waits.h"

namespace capview {

/// The child with the greatest `weightOf` that `mayEnter` allows; `kNoNode` if none weighs more than `least`.
template <typename WeightOf, typename MayEnter>
NodeId heaviestChild(const CallTree& tree, NodeId node, const WeightOf& weightOf, const MayEnter& mayEnter,
                     Cost least = 0) {
    NodeId heaviest = kNoNode;
    for (const NodeId child : tree.children(node)) {
        if (const Cost weight = weightOf(child); weight > least && mayEnter(child)) {
            heaviest = child;
            least = weight;
        }
    }
    return heaviest;
}

/// The heaviest child at each step, from `start`, which it includes, down to a leaf or to children without cost. It
/// passes over rows that stand for no code and hold none.
std::vector<NodeId> criticalPath(const Slice& slice, NodeId start = kRoot);
/// The same by other weights, one for each node.
std::vector<NodeId> criticalPath(const Slice& slice, std::span<const Cost> weights, NodeId start = kRoot);

/// Where the hot path ends and, if that is in a wait, where the heaviest working path does. A path ends at a waiting
/// call, where only recursion follows, or where little goes on: under 3 % of the tree's cost, or under a quarter of the
/// function's self cost. Idle workers count for nothing. Empty if nothing has any cost.
std::vector<NodeId> openingPaths(const Slice& slice, const Waits& waits);
inline std::vector<NodeId> openingPaths(const Slice& slice) {
    return openingPaths(slice, Waits(slice));
}

} // namespace capview
