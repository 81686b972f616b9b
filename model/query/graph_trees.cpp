#include "model/query/graph_trees.h"

#include "model/profile/tree_builder.h"
#include "model/query/graph_paths.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace capview {
namespace {

/// What a step spends itself, and what it passes to callees that are not shown.
template <typename Value>
struct Spending {
    Value self = 0, hidden = 0;
};

/// Follows one flow down the paths. Whatever loops back to a step goes round again, which multiplies all below it.
std::vector<Spending<double>> follow(const GraphPaths& paths, const GraphFlow& flow) {
    const std::vector<GraphPaths::Step>& steps = paths.steps;
    const double whole = std::reduce(flow.entry.begin(), flow.entry.end());
    const auto partOf = [&](NodeId node, double amount) {
        const double through = node == kRoot ? whole : flow.through[steps[node].row];
        return through > 0 ? amount / through : 0;
    };
    // First as parts of the parent's amount, then, from the top, as amounts.
    std::vector<double> amounts(steps.size(), 1), shown(steps.size(), 0);
    for (NodeId node = 1; node < steps.size(); ++node) {
        const auto& [parent, row, arc] = steps[node];
        amounts[node] = partOf(parent, parent == kRoot ? flow.entry[row] : flow.carried[arc]);
        shown[parent] += amounts[node];
    }
    for (auto loop = paths.loops.begin(); loop != paths.loops.end();) {
        const NodeId outer = loop->to;
        double returning = 0;
        for (; loop != paths.loops.end() && loop->to == outer; ++loop) {
            double part = partOf(loop->from, flow.carried[loop->arc]);
            shown[loop->from] += part;
            for (NodeId node = loop->from; node != outer; node = steps[node].parent)
                part *= amounts[node];
            returning += part;
        }
        amounts[outer] /= std::max(1 - returning, 1e-12);
    }
    std::vector<Spending<double>> spending(steps.size());
    for (NodeId node = kRoot; node < steps.size(); ++node) {
        amounts[node] *= node == kRoot ? whole : amounts[steps[node].parent];
        const double self = node == kRoot ? 0 : partOf(node, flow.spent[steps[node].row]);
        const double hidden = 1 - self - shown[node];
        spending[node] = {amounts[node] * self, hidden > 1e-13 ? amounts[node] * hidden : 0};
    }
    return spending;
}

std::vector<NodeId> preOrder(const GraphPaths& paths) {
    const std::vector<GraphPaths::Step>& steps = paths.steps;
    // The size of each step's subtree, and, once the step has its place, the next free place below it.
    std::vector<NodeId> next(steps.size(), 1), order(steps.size(), kRoot);
    for (NodeId node = steps.size() - 1; node > kRoot; --node)
        next[steps[node].parent] += next[node];
    next[kRoot] = 1;
    for (NodeId node = 1; node < steps.size(); ++node) {
        const NodeId place = next[steps[node].parent];
        next[steps[node].parent] += std::exchange(next[node], place + 1);
        order[place] = node;
    }
    return order;
}

/// Adds whole numbers that sum to `total`. Sharing them out in pre-order keeps each subtree within one unit.
void addRounded(const std::vector<Spending<double>>& parts, std::span<const NodeId> order, Cost total,
                std::vector<Spending<Cost>>& sums) {
    std::vector<double> weights;
    weights.reserve(2 * order.size());
    for (const NodeId node : order)
        weights.insert(weights.end(), {parts[node].self, parts[node].hidden});
    const std::vector<Cost> shares = sharedOut(total, weights);
    for (std::size_t place = 0; place < order.size(); ++place) {
        sums[order[place]].self += shares[2 * place];
        sums[order[place]].hidden += shares[2 * place + 1];
    }
}

/// An arc's count belongs to one step alone if its caller can be reached by just one path.
std::vector<Count> exactCalls(const CallGraph& graph, const GraphIndex& index, const GraphPaths& paths,
                              const GraphFlow& flow, bool isFocus) {
    std::vector<std::uint32_t> ways(graph.size());
    for (const GraphRow root : flow.roots)
        ++ways[root];
    for (ArcId arc = 0; arc < graph.arcs.size(); ++arc)
        ways[graph.arcs.callee[arc]] += graph.arcs.caller[arc] != graph.arcs.callee[arc];
    std::vector<bool> hasOnePath(paths.steps.size(), true);
    std::vector<Count> calls(paths.steps.size(), kUnknown);
    for (NodeId node = 1; node < paths.steps.size(); ++node) {
        const auto& [parent, row, arc] = paths.steps[node];
        hasOnePath[node] =
            (isFocus && parent == kRoot) || (hasOnePath[parent] && ways[row] == 1 && !index.isInCycle(row));
        if (hasOnePath[node])
            calls[node] = graph.calls[row];
        else if (hasOnePath[parent] && parent != kRoot)
            calls[node] = graph.arcs.calls[arc];
    }
    return calls;
}

/// The steps, and after them a row for the smaller calls of each step that has any.
CallTree rowsOf(const CallGraph& graph, const GraphPaths& paths, const std::vector<Spending<Cost>>& spending,
                FunctionId smallerCalls) {
    CallTree rows;
    rows.reserve(2 * spending.size());
    for (const GraphPaths::Step& step : std::span(paths.steps).subspan(1))
        rows.append(step.parent, graph.function[step.row]);
    std::vector<Cost>& self = rows.costs.front().self;
    for (NodeId node = kRoot; node < spending.size(); ++node) {
        self[node] = spending[node].self;
        if (spending[node].hidden != 0)
            self[rows.append(node, smallerCalls)] = spending[node].hidden;
    }
    rows.sumTotals();
    return rows;
}

} // namespace

CallTree estimatedTree(const CallGraph& graph, const FunctionTable& names, std::size_t metric,
                       const Estimate& estimate) {
    const GraphIndex index(graph);
    const GraphFlow flow =
        estimate.focus ? flowFrom(*estimate.focus, graph, index, metric) : flowOf(graph, index, metric);
    std::vector<std::vector<GraphRow>> opened = estimate.opened;
    if (estimate.focus)
        opened.insert(opened.begin(), flow.roots);
    const GraphPaths paths = heaviestPaths(graph, index, flow, estimate.budget, opened);
    const std::vector<NodeId> order = preOrder(paths);

    Cost gains = 0, losses = 0;
    for (const Cost self : graph.costs[metric].self)
        addTo(self < 0 ? losses : gains, self);
    if (estimate.focus)
        gains = estimate.focus->cost;
    std::vector<Spending<Cost>> spending(paths.steps.size());
    if (gains != 0)
        addRounded(follow(paths, flow), order, gains, spending);
    if (losses != 0)
        addRounded(follow(paths, flowOf(graph, index, metric, -1)), order, losses, spending);

    CallTree tree = rowsOf(graph, paths, spending, names.find({}, kSmallerCallsName));
    if (!graph.calls.empty()) {
        const bool hasEveryCall = !estimate.focus || gains == graph.costs[metric].total[flow.roots.front()];
        tree.calls =
            hasEveryCall ? exactCalls(graph, index, paths, flow, estimate.focus.has_value()) : std::vector<Count>();
        tree.calls.resize(tree.size(), kUnknown);
    }
    tree.arrange();
    tree.fillMetrics(graph.costs.size());
    std::swap(tree.costs.front(), tree.costs[metric]);
    return tree;
}

CallTree moduleTree(const CallGraph& graph, const FunctionTable& names) {
    TreeBuilder builder({.metrics = graph.costs.size(), .calls = !graph.calls.empty()});
    for (GraphRow row = 0; row < graph.size(); ++row) {
        const std::string_view module = names.module(graph.function[row]);
        const FunctionId heading = module.empty() ? kNoFunction : names.find({}, module);
        const NodeId parent = heading == kNoFunction ? kRoot : builder.child(kRoot, heading);
        const NodeId node = builder.child(parent, graph.function[row]);
        for (std::size_t metric = 0; metric < graph.costs.size(); ++metric)
            builder.addSelf(node, metric, graph.costs[metric].self[row]);
        if (!graph.calls.empty()) {
            builder.rows().calls[parent] = kUnknown;
            builder.rows().calls[node] = graph.calls[row];
        }
    }
    return builder.finish();
}

} // namespace capview
