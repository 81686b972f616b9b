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
    if (slice.profile().shape == Shape::Flat)
        return {};
    Edges callers, callees;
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
            if (callee == function)
                callers.addArc(caller, arcs.calls[arc], costOf(arc));
            if (caller == function)
                callees.addArc(callee, arcs.calls[arc], costOf(arc));
        }
    } else {
        const CallTree& tree = slice.tree();

        for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
            if (tree.function[node] == function)
                callers.addCall(slice, node, tree.parent[node]);
            if (tree.function[tree.parent[node]] == function)
                callees.addCall(slice, node, node);
        }
    }
    return {callers.finish(), callees.finish()};
}

} // namespace capview
