#include "model/profile/graph_builder.h"

#include "model/base/limits.h"
#include "model/profile/graph_flow.h"

#include <algorithm>

namespace capview {
namespace {

std::uint64_t keyOf(GraphRow caller, GraphRow callee) {
    return std::uint64_t{caller} << 32 | callee;
}

void propagate(CallGraph& graph, const GraphIndex& index, std::size_t metric) {
    const GraphFlow flow = flowOf(graph, index, metric);
    for (GraphRow row = 0; row < graph.size(); ++row) {
        double callees = 0;
        for (const ArcId arc : index.arcsFrom(row)) {
            const double carried = index.groupOf(graph.arcs.callee[arc]) == index.groupOf(row) ? 0 : flow.carried[arc];
            graph.arcs.costs[metric][arc] = roundedCost(carried);
            callees += carried;
        }
        addTo(graph.costs[metric].total[row] = graph.costs[metric].self[row], roundedCost(callees));
    }
}

/// Returns whether a total had to be lowered to the cost of its cycle.
bool boundTotals(CallGraph& graph, const GraphIndex& index, std::size_t metric, bool byCycles) {
    CostColumns& costs = graph.costs[metric];
    Cost most = 0, least = 0;
    for (const Cost self : costs.self)
        addTo(self < 0 ? least : most, self);
    bool lowered = false;
    for (std::uint32_t group = 0; group < index.groupCount(); ++group) {
        const std::span<const GraphRow> members = index.members(group);
        Cost limit = most;
        const bool isBounded = byCycles && members.size() > 1;
        if (isBounded) {
            limit = 0;
            const auto raise = [&](Cost cost) { limit += std::clamp<Cost>(cost, 0, most - limit); };
            for (const GraphRow row : members) {
                raise(costs.self[row]);
                for (const ArcId arc : index.arcsFrom(row))
                    if (index.groupOf(graph.arcs.callee[arc]) != group)
                        raise(graph.arcs.costs[metric][arc]);
            }
        }
        for (const GraphRow row : members) {
            lowered = lowered || (isBounded && costs.total[row] > limit);
            costs.total[row] = std::clamp(costs.total[row], least == 0 ? costs.self[row] : least, limit);
        }
    }
    return lowered;
}

/// A recursive arc's cost counts every level, and so can exceed what either end costs.
void boundArcs(CallGraph& graph, const GraphIndex& index, std::size_t metric) {
    CallGraph::Arcs& arcs = graph.arcs;
    const std::vector<Cost>& totals = graph.costs[metric].total;
    const bool hasNegatives = std::ranges::any_of(graph.costs[metric].self, [](Cost self) { return self < 0; });
    for (ArcId arc = 0; arc < arcs.size(); ++arc) {
        const GraphRow caller = arcs.caller[arc], callee = arcs.callee[arc];
        const bool recurses = index.groupOf(caller) == index.groupOf(callee);
        const Cost limit = recurses ? std::min(totals[caller], totals[callee]) : totals[caller];
        if (arcs.costs[metric][arc] <= limit || (hasNegatives && !recurses))
            continue;
        if (arcs.everyLevel[metric].empty())
            arcs.everyLevel[metric] = arcs.costs[metric];
        arcs.costs[metric][arc] = limit;
    }
}

} // namespace

GraphBuilder::GraphBuilder(Columns columns) : hasCalls_(columns.calls) {
    for (std::size_t metric = 0; metric < columns.metrics; ++metric)
        graph_.addMetric();
}

GraphRow GraphBuilder::row(FunctionId function) {
    if (function >= rowOfFunction_.size())
        rowOfFunction_.resize(function + 1, kNone);
    if (rowOfFunction_[function] == kNone) {
        rowOfFunction_[function] = graph_.size();
        graph_.function.push_back(function);
        graph_.calls.push_back(kUnknown);
        for (CostColumns& costs : graph_.costs) {
            costs.self.push_back(0);
            costs.total.push_back(0);
        }
        nodes_.emplace_back();
    }
    return rowOfFunction_[function];
}

void GraphBuilder::turnTo(GraphRow caller) {
    caller_ = caller;
    const CallGraph::Arcs& arcs = graph_.arcs;
    ArcId& first = nodes_[caller].firstArc;
    if (first == kNone) {
        first = arcs.size();
        return;
    }
    for (ArcId arc = std::exchange(first, kHashed); arc < arcs.size() && arcs.caller[arc] == caller; ++arc)
        arcsOfReturningCallers_.emplace(keyOf(caller, arcs.callee[arc]), arc);
}

ArcId GraphBuilder::arc(GraphRow caller, GraphRow callee) {
    Node& target = nodes_[callee];
    if (target.lastCaller == caller)
        return target.lastArcIn;
    if (caller != caller_)
        turnTo(caller);
    CallGraph::Arcs& arcs = graph_.arcs;
    target.lastCaller = caller;
    target.lastArcIn = nodes_[caller].firstArc == kHashed
                           ? arcsOfReturningCallers_.try_emplace(keyOf(caller, callee), arcs.size()).first->second
                           : arcs.size();
    if (target.lastArcIn == arcs.size()) {
        if (arcs.size() >= limits::kNodes)
            limits::refuse(limits::kNodes, "arcs in a call graph");
        arcs.caller.push_back(caller);
        arcs.callee.push_back(callee);
        arcs.calls.push_back(0);
        for (std::vector<Cost>& costs : arcs.costs)
            costs.push_back(0);
    }
    return target.lastArcIn;
}

void GraphBuilder::addCalls(GraphRow row, Count calls) {
    hasCalls_ = true;
    Count& sum = graph_.calls[row];
    addTo(sum = sum == kUnknown ? 0 : sum, calls);
}

void GraphBuilder::countCallsFromArcs() {
    const CallGraph::Arcs& arcs = graph_.arcs;
    std::vector<Count> sums(graph_.size());
    for (ArcId arc = 0; arc < arcs.size(); ++arc)
        addOrUnknown(sums[arcs.callee[arc]], arcs.calls[arc]);
    for (GraphRow row = 0; row < graph_.size(); ++row)
        if (graph_.calls[row] == kUnknown && sums[row] != kUnknown && nodes_[row].lastCaller != kNone)
            addCalls(row, sums[row]);
}

void GraphBuilder::absorb(const CallGraph& source) {
    graph_.accuracy = std::max(graph_.accuracy, source.accuracy);
    std::vector<GraphRow> rows;
    for (GraphRow from = 0; from < source.size(); ++from) {
        const GraphRow known = graph_.size(), to = rows.emplace_back(row(source.function[from]));
        if (to == known)
            graph_.calls[to] = 0;
        addOrUnknown(graph_.calls[to], source.calls.empty() ? kUnknown : source.calls[from]);
        for (std::size_t metric = 0; metric < graph_.costs.size(); ++metric) {
            addTo(graph_.costs[metric].self[to], source.costs[metric].self[from]);
            addTotal(to, metric, source.costs[metric].total[from]);
        }
    }
    for (ArcId from = 0; from < source.arcs.size(); ++from) {
        const ArcId to = arc(rows[source.arcs.caller[from]], rows[source.arcs.callee[from]]);
        addArcCalls(to, source.arcs.calls[from]);
        for (std::size_t metric = 0; metric < graph_.costs.size(); ++metric)
            addTo(graph_.arcs.costs[metric][to], source.arcs.costsAtEveryLevel(metric)[from]);
    }
}

CallGraph GraphBuilder::finish(Totals totals) {
    decltype(arcsOfReturningCallers_)().swap(arcsOfReturningCallers_);
    for (const FunctionId function : graph_.function)
        rowOfFunction_[function] = kNone;
    if (!hasCalls_)
        graph_.calls = {};
    const GraphIndex index(graph_);
    if (totals >= Totals::Estimated && graph_.arcs.size() > 0)
        graph_.accuracy = TotalsAccuracy::Estimated;
    bool isBounded = totals == Totals::Measured && index.hasCycles();
    for (std::size_t metric = 0; metric < graph_.costs.size(); ++metric) {
        if (totals == Totals::FromCallCounts)
            propagate(graph_, index, metric);
        isBounded = boundTotals(graph_, index, metric, totals < Totals::Final) || isBounded;
        boundArcs(graph_, index, metric);
    }
    if (isBounded)
        graph_.accuracy = std::max(graph_.accuracy, TotalsAccuracy::BoundedInCycles);
    return std::move(graph_);
}

GraphBuilder GraphBuilder::successor(Columns columns) {
    GraphBuilder next(columns);
    next.rowOfFunction_ = std::move(rowOfFunction_);
    return next;
}

CallGraph mergedGraph(std::span<const CallGraph* const> graphs, Columns columns) {
    GraphBuilder builder(columns);
    for (const CallGraph* graph : graphs)
        builder.absorb(*graph);
    // A function that was already running when one part began has no count there, but its callers' arcs have.
    if (columns.calls)
        builder.countCallsFromArcs();
    return builder.finish(GraphBuilder::Totals::Final);
}

} // namespace capview
