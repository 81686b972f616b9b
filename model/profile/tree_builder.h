#pragma once

#include "model/base/limits.h"
#include "model/profile/call_tree.h"
#include "model/profile/id_index.h"
#include "model/profile/id_map.h"

namespace capview {

/// Builds a tree from call paths that come in any order. Siblings keep the order in which they first came.
/// The node ids that it hands out hold until `finish`.
class TreeBuilder {
public:
    explicit TreeBuilder(Columns columns = {}) : rows_(columns) {}

    /// Finds or adds a child.
    NodeId child(NodeId parent, FunctionId function);
    /// Finds or adds a whole call path, outermost call first.
    NodeId path(std::span<const FunctionId> functions);

    void addSelf(NodeId node, std::size_t metric, Cost cost) { addTo(rows_.costs[metric].self[node], cost); }

    /// The rows so far, parents first but not yet in pre-order, for setting figures directly.
    CallTree& rows() { return rows_; }

    /// Ends the builder's use. `places` gets the tree's id for each that was handed out.
    CallTree finish(std::vector<NodeId>* places = nullptr);

private:
    struct FirstChild {
        FunctionId function = kNoFunction;
        NodeId node = kNoNode;
    };

    CallTree rows_;
    /// The first child is found without hashing: most nodes have at most one.
    std::vector<FirstChild> firstChild_{1};
    IdIndex<IdPair, IdPair::Hash, limits::kNodes> laterChildren_; ///< By parent and function.
    static_assert(decltype(laterChildren_)::kAbsent == kNoNode);
    std::vector<NodeId> lastPath_;
};

} // namespace capview
