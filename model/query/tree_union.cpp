#include "model/query/tree_union.h"

#include "model/base/parallel.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace capview {
namespace {

/// The children of each host, as linked lists that end in `kRoot`.
struct HostedChildren {
    std::vector<NodeId> first, next;
    std::vector<std::uint8_t> isReshaped; ///< Somewhere below the node.

    explicit HostedChildren(const Layer& layer)
        : first(layer.hosts.size()), next(layer.hosts.size()), isReshaped(layer.hosts.size()) {
        for (NodeId node = layer.hosts.size(); node-- > 1; stopIfCancelled(node)) {
            const NodeId parent = layer.tree->parent[node];
            isReshaped[parent] |= isReshaped[node] || layer.hosts[node] != node;
            if (layer.hosts[node] == node)
                next[node] = std::exchange(first[layer.hosts[parent]], node);
        }
    }
};

/// Walks all layers at once, depth first.
class Uniter {
public:
    Uniter(std::span<Layer> layers, std::size_t functions, ChildOrder order)
        : layers_(layers), order_(order), childWith_(functions) {
        std::size_t nodes = 0;
        for (std::uint32_t index = 0; index < layers.size(); ++index) {
            layers[index].places.assign(layers[index].tree->size(), kNoNode);
            hosted_.emplace_back(layers[index]);
            nodes += layers[index].tree->size();
            members_.push_back({index, kRoot});
        }
        for (std::vector<std::uint32_t>* column : {&shape_.function, &shape_.parent, &shape_.end, &shape_.depth})
            column->reserve(nodes);
        shape_.marks.reserve(nodes);
    }

    CallTree unite() {
        for (enter(kRoot, 0); !pending_.empty();) {
            const Pending next = pending_.back();
            pending_.pop_back();
            enter(shape_.append(next.parent, next.function), next.firstMember);
        }
        for (NodeId node = shape_.size() - 1; node > kRoot; --node)
            shape_.end[shape_.parent[node]] = std::max(shape_.end[shape_.parent[node]], shape_.end[node]);
        return std::move(shape_);
    }

private:
    /// One of the layers' nodes that make up a node of the union.
    struct Member {
        std::uint32_t layer;
        NodeId node;
    };
    /// A node still to be added. Its members reach up to those of the next on the stack.
    struct Pending {
        NodeId parent;
        FunctionId function;
        std::size_t firstMember;
    };
    /// A child of the node being entered.
    struct Child {
        FunctionId function;
        std::size_t members = 0, nextMember = 0;
        std::array<std::optional<double>, 2> totals;
    };

    /// Copies a subtree that nothing joins or changes, as most are in a reshaped tree.
    bool copiesWhole(NodeId node, Member only) {
        const std::vector<std::uint8_t>& isReshaped = hosted_[only.layer].isReshaped;
        if (isReshaped.empty() || isReshaped[only.node])
            return false;
        Layer& layer = layers_[only.layer];
        layer.places[only.node] = node;
        for (NodeId source = only.node + 1; source < layer.tree->end[only.node]; ++source)
            layer.places[source] =
                shape_.append(layer.tree->parent[source] - only.node + node, layer.tree->function[source]);
        return true;
    }

    void enter(NodeId node, std::size_t firstMember) {
        if (firstMember + 1 == members_.size() && copiesWhole(node, members_.back()))
            return members_.pop_back();
        children_.clear();
        met_.clear();
        for (const auto [layer, source] : std::span(members_).subspan(firstMember)) {
            layers_[layer].places[source] = node;
            if (const HostedChildren& hosted = hosted_[layer]; !hosted.first.empty())
                for (NodeId child = hosted.first[source]; child != kRoot; child = hosted.next[child])
                    meet({layer, child});
            else
                for (const NodeId child : layers_[layer].tree->children(source))
                    meet({layer, child});
        }
        members_.resize(firstMember + met_.size());
        for (const auto& [weight, index] : std::views::reverse(rankedChildren())) {
            Child& child = children_[index];
            child.nextMember = pending_.emplace_back(Pending{node, child.function, firstMember}).firstMember;
            firstMember += child.members;
        }
        for (const auto& [member, index] : met_)
            members_[children_[index].nextMember++] = member;
    }

    void meet(Member member) {
        const Layer& layer = layers_[member.layer];
        const FunctionId own = layer.tree->function[member.node], function = layer.ids.empty() ? own : layer.ids[own];
        std::uint32_t& index = childWith_[function];
        if (index >= children_.size() || children_[index].function != function) {
            index = children_.size();
            children_.push_back({function});
        }
        if (order_ == ChildOrder::ByCost) {
            std::optional<double>& total = children_[index].totals[layer.side];
            total = total.value_or(0) +
                    layer.scale * static_cast<double>(layer.tree->costs[layer.metric].total[member.node]);
        }
        ++children_[index].members;
        met_.emplace_back(member, index);
    }

    const std::vector<std::pair<double, std::uint32_t>>& rankedChildren() {
        ranked_.clear();
        for (const Child& child : children_)
            ranked_.emplace_back(-std::max(child.totals[0], child.totals[1]).value_or(0), ranked_.size());
        if (order_ == ChildOrder::ByCost && ranked_.size() > 1)
            std::ranges::sort(ranked_);
        return ranked_;
    }

    std::span<Layer> layers_;
    std::vector<HostedChildren> hosted_;
    ChildOrder order_;
    CallTree shape_{{.metrics = 0}};
    std::vector<Pending> pending_;
    std::vector<Member> members_;
    std::vector<Child> children_;
    std::vector<std::uint32_t> childWith_; ///< By function. An entry counts only if that child has the function.
    std::vector<std::pair<Member, std::uint32_t>> met_;
    std::vector<std::pair<double, std::uint32_t>> ranked_;
};

/// Calls `add(sum, tree, node)` for each node of each layer.
template <typename Value, typename Add>
void sumInto(std::vector<Value>& column, NodeId size, std::span<const Layer> layers, Add add) {
    column.assign(size, {});
    for (const Layer& layer : layers)
        for (NodeId node = kRoot; node < layer.places.size(); stopIfCancelled(++node))
            if (layer.places[node] != kNoNode)
                add(column[layer.places[node]], *layer.tree, node);
}

} // namespace

CallTree unitedShape(std::span<Layer> layers, std::size_t functions, ChildOrder order) {
    return Uniter(layers, functions, order).unite();
}

void addFigures(CallTree& shape, std::span<const Layer> layers, Columns columns, std::size_t firstMetric) {
    const NodeId size = shape.size();
    const auto addCosts = [&] {
        shape.costs.resize(columns.metrics);
        for (std::size_t metric = 0; metric < columns.metrics; ++metric)
            for (const auto column : {&CostColumns::self, &CostColumns::total})
                sumInto(shape.costs[metric].*column, size, layers, [&](Cost& sum, const CallTree& tree, NodeId node) {
                    addTo(sum, (tree.costs[firstMetric + metric].*column)[node]);
                });
        sumInto(shape.marks, size, layers,
                [](std::uint8_t& marks, const CallTree& tree, NodeId node) { marks |= tree.marks[node]; });
    };
    const auto addCalls = [&] {
        if (columns.calls)
            sumInto(shape.calls, size, layers,
                    [](Count& sum, const CallTree& tree, NodeId node) { addOrUnknown(sum, tree.shownCalls(node)); });
        if (columns.callLengths)
            sumInto(shape.lengths, size, layers, [](CallLengths& lengths, const CallTree& tree, NodeId node) {
                if (!tree.lengths.empty())
                    lengths.merge(tree.lengths[node]);
            });
        if (columns.spreads)
            sumInto(shape.spreads, size, layers, [](LengthSpread& spread, const CallTree& tree, NodeId node) {
                if (!tree.spreads.empty())
                    spread.merge(tree.spreads[node]);
            });
    };
    parallelFor(2, [&](std::size_t half) { half == 0 ? addCosts() : addCalls(); });
}

} // namespace capview
