#include "model/analysis/callers.h"

#include "model/base/progress.h"
#include "model/profile/graph_index.h"
#include "model/profile/outermost_calls.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace capview {
namespace {

/// Sums calls into one edge for each other function.
class Edges {
public:
    void addArc(FunctionId other, Count calls, Cost cost) {
        Edge& edge = sumFor(other).edge;
        addOrUnknown(edge.calls, calls);
        addOrUnknown(edge.cost, cost);
    }

    /// Calls must come in pre-order.
    void addCall(const Slice& slice, NodeId callee, NodeId other) {
        const CallTree& tree = slice.tree();
        const Cost total = slice.costs().total[callee];
        Sum& sum = sumFor(tree.function[other]);
        addOrUnknown(sum.edge.calls, tree.shownCalls(callee));
        if (sum.outermost.admit(tree, callee))
            addOrUnknown(sum.edge.cost, tree.shownTotal(callee, slice.metricIndex()));
        if (sum.edge.node == kNoNode || total > sum.heaviest) {
            sum.edge.node = other;
            sum.heaviest = total;
        }
    }

    std::vector<Edge> finish() const {
        std::vector<Edge> edges;
        for (const Sum& sum : sums_)
            // In a comparison, each side's tree also has the calls that only the other side made.
            if (sum.edge.cost != 0 || sum.edge.calls > 0 || sum.edge.node == kNoNode)
                edges.push_back(sum.edge);
        std::ranges::stable_sort(edges, std::greater(), &Edge::cost);
        return edges;
    }

private:
    struct Sum {
        Edge edge;
        OutermostCalls outermost;
        Cost heaviest = 0;
    };

    Sum& sumFor(FunctionId other) {
        const auto [found, isNew] = places_.try_emplace(other, sums_.size());
        return isNew ? sums_.emplace_back(Sum{{.function = other}}) : sums_[found->second];
    }

    tsl::robin_map<FunctionId, std::size_t> places_;
    std::vector<Sum> sums_;
};

} // namespace

Neighbours neighboursOf(const Slice& slice, FunctionId function) {
    return std::move(neighboursOf(slice, std::span(&function, 1)).front());
}

std::vector<Neighbours> neighboursOf(const Slice& slice, std::span<const FunctionId> functions) {
    std::vector<Neighbours> all(functions.size());
    if (slice.profile().shape == Shape::Flat)
        return all;
    std::vector<Edges> callers(functions.size()), callees(functions.size());
    std::vector<bool> isWanted(slice.names().size());
    for (const FunctionId function : functions)
        if (function < isWanted.size())
            isWanted[function] = true;
    const auto placeOf = [&](FunctionId function) {
        return std::ranges::find(functions, function) - functions.begin();
    };
    if (const CallGraph* graph = slice.graph()) {
        const CallGraph::Arcs& arcs = graph->arcs;
        // Sharing out by call count stops at a cycle: the calls between its members are given no cost.
        const auto index = slice.areTotalsEstimated() ? std::make_optional<GraphIndex>(*graph) : std::nullopt;
        const auto costOf = [&](std::size_t arc) {
            const Cost cost = arcs.costs[slice.metricIndex()][arc];
            const bool isInCycle = index && index->groupOf(arcs.caller[arc]) == index->groupOf(arcs.callee[arc]);
            return isInCycle && cost == 0 ? kUnknown : cost;
        };
        for (std::size_t arc = 0; arc < arcs.caller.size(); ++arc) {
            const FunctionId caller = graph->function[arcs.caller[arc]], callee = graph->function[arcs.callee[arc]];
            if (isWanted[callee])
                callers[placeOf(callee)].addArc(caller, arcs.calls[arc], costOf(arc));
            if (isWanted[caller])
                callees[placeOf(caller)].addArc(callee, arcs.calls[arc], costOf(arc));
        }
    } else {
        const CallTree& tree = slice.tree();

        for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
            if (const FunctionId callee = tree.function[node]; isWanted[callee])
                callers[placeOf(callee)].addCall(slice, node, tree.parent[node]);
            if (const FunctionId caller = tree.function[tree.parent[node]]; isWanted[caller])
                callees[placeOf(caller)].addCall(slice, node, node);
        }
    }
    for (std::size_t place = 0; place < all.size(); ++place)
        all[place] = {callers[place].finish(), callees[place].finish()};
    return all;
}

} // namespace capview
