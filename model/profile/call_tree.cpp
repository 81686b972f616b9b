#include "model/profile/call_tree.h"

#include "model/base/limits.h"
#include "model/base/parallel.h"

#include <algorithm>

namespace capview {

CallTree::CallTree(Columns columns)
    : function{kProgramFunction}, parent{kNoNode}, end{1}, depth{0}, marks{0}, costs(columns.metrics, {{0}, {0}}),
      calls(columns.calls ? 1 : 0, kUnknown), lengths(columns.callLengths ? 1 : 0), spreads(columns.spreads ? 1 : 0) {}

std::vector<NodeId> CallTree::pathTo(NodeId node) const {
    std::vector<NodeId> path(depth[node] + 1);
    for (auto step = path.rbegin(); step != path.rend(); ++step, node = parent[node])
        *step = node;
    return path;
}

void CallTree::reserve(std::size_t nodes) {
    for (std::vector<std::uint32_t>* column : {&function, &parent, &end, &depth})
        column->reserve(nodes);
    marks.reserve(nodes);
    for (CostColumns& cost : costs) {
        cost.self.reserve(nodes);
        cost.total.reserve(nodes);
    }
    calls.reserve(calls.empty() ? 0 : nodes);
    lengths.reserve(lengths.empty() ? 0 : nodes);
    spreads.reserve(spreads.empty() ? 0 : nodes);
}

NodeId CallTree::append(NodeId parentNode, FunctionId nodeFunction) {
    const NodeId node = size();
    if (node > limits::kNodes)
        limits::refuse(limits::kNodes, "nodes in a tree");
    limits::checkDepth(depth[parentNode] + 1);
    stopIfCancelled(node);
    // Memory that a large column has not touched yet costs nothing, so it grows in large steps.
    constexpr std::size_t kLarge = 64 << 10;
    if (node == function.capacity())
        reserve(std::min<std::size_t>(node < kLarge ? 2 * node + 6 : 4 * node, limits::kNodes + 1));
    function.push_back(nodeFunction);
    parent.push_back(parentNode);
    end.push_back(node + 1);
    depth.push_back(depth[parentNode] + 1);
    marks.push_back(0);
    for (CostColumns& cost : costs) {
        cost.self.push_back(0);
        cost.total.push_back(0);
    }
    if (!calls.empty())
        calls.push_back(0);
    if (!lengths.empty())
        lengths.emplace_back();
    if (!spreads.empty())
        spreads.emplace_back();
    return node;
}

void CallTree::sumTotals() {
    for (CostColumns& cost : costs) {
        cost.total = cost.self;
        for (NodeId node = size() - 1; node > kRoot; --node)
            addTo(cost.total[parent[node]], cost.total[node]);
    }
}

void CallTree::fillMetrics(std::size_t metrics) {
    while (costs.size() < metrics)
        costs.push_back({std::vector<Cost>(size()), std::vector<Cost>(size())});
}

void CallTree::arrange(std::vector<NodeId>* places) {
    std::vector<NodeId>& extent = end;
    std::ranges::fill(extent, 1);
    for (NodeId node = size() - 1; node > kRoot; --node)
        extent[parent[node]] += extent[node];

    // First each node's place after its parent, then, parents first, its place in the whole.
    std::vector<NodeId> place(size(), 0);
    std::vector<NodeId> sources(size(), 1);
    for (NodeId node = 1; node < size(); ++node) {
        place[node] = sources[parent[node]];
        sources[parent[node]] += extent[node];
    }
    sources[kRoot] = kRoot;
    for (NodeId node = 1; node < size(); ++node) {
        place[node] += place[parent[node]];
        sources[place[node]] = node;
    }

    // Rows are swapped where they lie, since new memory is dear. One that has been swapped away is followed.
    for (NodeId node = 1; node < size(); stopIfCancelled(++node))
        while (sources[node] < node)
            sources[node] = sources[sources[node]];
    constexpr NodeId kLarge = 50'000;
    const auto permute = [&](auto& column) {
        for (NodeId node = 1; node < column.size(); stopIfCancelled(++node))
            std::swap(column[node], column[sources[node]]);
        if (column.size() < std::max<std::size_t>(kLarge, column.capacity() / 4))
            column.shrink_to_fit();
    };
    const auto permuteAll = [&](auto&... columns) { (permute(columns), ...); };
    auto figures = inBackground(
        [&] {
            permuteAll(lengths, spreads);
            for (CostColumns& cost : costs)
                permuteAll(cost.self, cost.total);
        },
        size() >= kLarge);
    permuteAll(function, parent, end, depth, marks, calls);
    for (NodeId node = 1; node < size(); ++node) {
        parent[node] = place[parent[node]];
        end[node] += node;
    }
    figures.get();
    if (places)
        *places = std::move(place);
}

} // namespace capview
