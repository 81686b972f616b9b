#include "model/query/tree_order.h"

#include "model/base/large_pages.h"
#include "model/base/progress.h"

#include <algorithm>

namespace capview {

TreeOrder::TreeOrder(const CallTree& tree, std::span<const Cost> weights)
    : tree_(&tree), ranks_(largeColumn<NodeId>(tree.size())), nodes_(largeColumn<NodeId>(tree.size())) {
    std::vector<NodeId> children;
    for (NodeId node = kRoot; node < tree.size(); ++node) {
        stopIfCancelled(node);
        nodes_[ranks_[node]] = node;
        children.clear();
        for (const NodeId child : tree.children(node))
            children.push_back(child);
        if (children.size() > 1)
            std::ranges::sort(children, [&](NodeId a, NodeId b) {
                return weights[a] != weights[b] ? weights[a] > weights[b] : a < b;
            });
        for (NodeId rank = ranks_[node] + 1; const NodeId child : children) {
            ranks_[child] = rank;
            rank += tree.end[child] - child;
        }
    }
}

} // namespace capview
