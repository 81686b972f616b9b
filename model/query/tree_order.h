#pragma once

#include "model/profile/call_tree.h"

namespace capview {

enum class ChildOrder { ByCost, ByCall };

/// The order in which a tree's nodes are shown, depth first. It is a permutation, so nodes keep their ids.
/// Past the last node comes the tree's size.
class TreeOrder {
public:
    /// The tree's own order. The tree must outlive this.
    explicit TreeOrder(const CallTree& tree) : tree_(&tree) {}
    /// With each node's heaviest child first. Ties keep their order.
    TreeOrder(const CallTree& tree, std::span<const Cost> weights);

    const CallTree& tree() const { return *tree_; }
    NodeId rankOf(NodeId node) const { return ranks_.empty() ? node : ranks_[node]; }
    NodeId nodeAt(NodeId rank) const { return rank < nodes_.size() ? nodes_[rank] : rank; }

    /// Its first child, if it has one.
    NodeId next(NodeId node) const { return nodeAt(rankOf(node) + 1); }
    /// What follows its subtree: its next sibling, if it has one.
    NodeId after(NodeId node) const { return nodeAt(rankAfter(rankOf(node))); }
    /// The same by ranks, which saves a lookup at each step along many siblings.
    NodeId rankAfter(NodeId rank) const {
        const NodeId node = nodeAt(rank);
        return rank + (tree_->end[node] - node);
    }

    /// For `for (NodeId child : order.children(node))`.
    struct Children {
        const TreeOrder* order;
        NodeId rank, last;

        Children begin() const { return *this; }
        Children end() const { return {order, last, last}; }
        NodeId operator*() const { return order->nodeAt(rank); }
        void operator++() { rank = order->rankAfter(rank); }
        bool operator!=(const Children& other) const { return rank != other.rank; }
    };
    Children children(NodeId node) const { return {this, rankOf(node) + 1, rankAfter(rankOf(node))}; }

private:
    const CallTree* tree_;
    std::vector<NodeId> ranks_, nodes_; ///< Empty for the tree's own order.
};

} // namespace capview
