#include "model/query/reshaping.h"

#include "model/base/parallel.h"
#include "model/query/tree_union.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

/// The shape that `hosts` ask for, with the places of the nodes that are their own host.
Reshaped shapeOf(const CallTree& tree, const FunctionTable& names, std::span<const NodeId> hosts) {
    Layer layer{.tree = &tree, .hosts = hosts};
    CallTree shape = unitedShape({&layer, 1}, names.size(), ChildOrder::ByCall);
    return {std::move(shape), std::move(layer.places)};
}

/// Gives the shape the figures of the old nodes that have a place in it.
void addFiguresOf(const CallTree& tree, Reshaped& result) {
    Layer layer{.tree = &tree, .places = std::move(result.places)};
    addFigures(result.tree, {&layer, 1}, tree.columns());
    result.places = std::move(layer.places);
}

std::vector<NodeId> recursionHosts(const CallTree& tree, const FunctionTable& names) {
    const std::vector<char> canRecurse = flagged(names.size(), [&](FunctionId id) { return names.hasName(id); });

    // The path in the new tree is `path[0..level]`. A recursive call cuts it short, and its return must bring the rest
    // back, so each open call remembers what it overwrote.
    struct Open {
        std::uint32_t level = 0, earlierLevel = 0;
        NodeId earlier = kRoot;
    };
    std::vector<NodeId> hosts(tree.size()), path(std::ranges::max(tree.depth) + 1, kRoot);
    std::vector<std::uint32_t> levelOf(names.size());
    std::vector<Open> open(1);
    for (NodeId node = 1; node < tree.size(); ++node) {
        stopIfCancelled(node);
        for (; open.size() > tree.depth[node]; open.pop_back()) {
            levelOf[tree.function[path[open.back().level]]] = open.back().earlierLevel;
            path[open.back().level] = open.back().earlier;
        }
        const FunctionId function = tree.function[node];
        const std::uint32_t outer = levelOf[function], current = open.back().level;
        const bool recurses = canRecurse[function] && outer <= current && tree.function[path[outer]] == function;
        const std::uint32_t level = recurses ? outer : current + 1;
        open.push_back({level, outer, path[level]});
        hosts[node] = path[level] = recurses ? path[level] : node;
        levelOf[function] = level;
    }
    return hosts;
}

} // namespace

Reshaped focused(const CallTree& tree, const FunctionTable& names, const std::function<FocusStep(NodeId)>& stepAt) {
    std::vector<NodeId> hosts(tree.size(), kNoNode);
    hosts[kRoot] = kRoot;
    for (NodeId top = 1, steps = 0; top < tree.size(); stopIfCancelled(++steps)) {
        const FocusStep step = stepAt(top);
        if (step == FocusStep::Keep)
            std::iota(hosts.begin() + top, hosts.begin() + tree.end[top], top);
        else if (step == FocusStep::Enter)
            hosts[top] = kRoot;
        top = step == FocusStep::Enter ? top + 1 : tree.end[top];
    }

    Reshaped result = shapeOf(tree, names, hosts);
    result.places[kRoot] = kNoNode;
    addFiguresOf(tree, result);
    if (!result.tree.calls.empty())
        result.tree.calls[kRoot] = kUnknown;
    for (CostColumns& cost : result.tree.costs)
        for (const NodeId top : result.tree.children(kRoot))
            addTo(cost.total[kRoot], cost.total[top]);
    return result;
}

Reshaped withoutHidden(const CallTree& tree, const FunctionTable& names, std::span<const char> isHidden,
                       std::uint8_t sparedMarks) {
    std::vector<NodeId> hosts(tree.size());
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node))
        hosts[node] =
            isHidden[tree.function[node]] && !(tree.marks[node] & sparedMarks) ? hosts[tree.parent[node]] : node;

    Reshaped result = shapeOf(tree, names, hosts);
    addFiguresOf(tree, result);
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        if (hosts[node] == node)
            continue;
        const NodeId place = result.places[node] = result.places[hosts[node]];
        result.tree.marks[place] |= tree.marks[node] & SelfUnknown;
        for (std::size_t metric = 0; metric < tree.costs.size(); ++metric)
            addTo(result.tree.costs[metric].self[place], tree.costs[metric].self[node]);
    }
    return result;
}

Reshaped withoutRecursion(const CallTree& tree, const FunctionTable& names) {
    const std::vector<NodeId> hosts = recursionHosts(tree, names);
    Reshaped result = shapeOf(tree, names, hosts);
    for (NodeId node = 1; node < tree.size(); ++node)
        result.places[node] = result.places[hosts[node]];
    addFiguresOf(tree, result);

    // An inner call's total leaves the calls that led to it, up to the outer one, which has it twice by now. Summing
    // self costs instead would lose a file's own totals, which need not be such sums.
    const CallTree& shape = result.tree;
    for (std::size_t metric = 0; metric < tree.costs.size(); ++metric) {
        std::vector<Cost> change(shape.size());
        for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
            if (hosts[node] != node) {
                addTo(change[result.places[tree.parent[node]]], -tree.costs[metric].total[node]);
                addTo(change[shape.parent[result.places[node]]], tree.costs[metric].total[node]);
            }
        }
        for (NodeId node = shape.size() - 1; node > kRoot; --node) {
            addTo(result.tree.costs[metric].total[node], change[node]);
            addTo(change[shape.parent[node]], change[node]);
        }
    }
    return result;
}

} // namespace capview
