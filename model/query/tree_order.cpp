#include "model/query/tree_order.h"

#include "model/base/parallel.h"

#include <algorithm>

namespace capview {

TreeOrder::TreeOrder(const CallTree& tree, std::span<const Cost> weights)
    : tree_(&tree), ranks_(tree.size()), nodes_(tree.size()) {
    // First each node's rank after its parent's, then, parents first, its rank in the whole.
    constexpr NodeId kBatch = 1 << 14;
    parallelFor((tree.size() + kBatch - 1) / kBatch, [&](std::size_t batch) {
        std::vector<NodeId> children;
        for (NodeId node = batch * kBatch; node < std::min<std::size_t>(tree.size(), (batch + 1) * kBatch); ++node) {
            children.clear();
            for (const NodeId child : tree.children(node))
                children.push_back(child);
            if (children.size() > 1)
                std::ranges::sort(children, [&](NodeId a, NodeId b) {
                    return weights[a] != weights[b] ? weights[a] > weights[b] : a < b;
                });
            for (NodeId rank = 1; const NodeId child : children)
                ranks_[child] = std::exchange(rank, rank + tree.end[child] - child);
        }
    });
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node))
        nodes_[ranks_[node] += ranks_[tree.parent[node]]] = node;
}

} // namespace capview
