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
    /// Adds all the figures of another tree's node.
    void absorb(NodeId node, const CallTree& source, NodeId sourceNode);

    /// For a metric that a file first mentions part way through. Returns its index.
    std::size_t addMetric();
    /// The rows so far, parents first but not yet in pre-order, for setting figures directly.
    CallTree& rows() { return rows_; }

    enum class Totals { SumOfSelf, AsGiven };
    /// Ends the builder's use. `places` gets the tree's id for each that was handed out.
    CallTree finish(Totals totals = Totals::SumOfSelf, std::vector<NodeId>* places = nullptr);

private:
    /// A child by its parent and function. Two halves, so that the table needs no padding.
    struct Link {
        NodeId parent;
        FunctionId function;
        bool operator==(const Link&) const = default;
    };
    struct LinkHash {
        std::size_t operator()(Link link) const { return Scramble()(std::uint64_t{link.parent} << 32 | link.function); }
    };
    struct FirstChild {
        FunctionId function = kNoFunction;
        NodeId node = kNoNode;
    };

    CallTree rows_;
    /// The first child is found without hashing: most nodes have at most one.
    std::vector<FirstChild> firstChild_{1};
    IdIndex<Link, LinkHash, limits::kNodes> laterChildren_;
    static_assert(decltype(laterChildren_)::kAbsent == kNoNode);
    std::vector<NodeId> lastPath_;
};

} // namespace capview
