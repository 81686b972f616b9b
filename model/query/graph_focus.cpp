#include "model/query/graph_focus.h"

#include "model/base/progress.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

/// For each function, the part of its flow that passes through the focus; negative where the focus does not lead.
std::vector<double> partsOf(const GraphFlow& flow, const CallGraph& graph, const GraphIndex& index) {
    const GraphRow top = flow.roots.front();
    std::vector<double> parts(graph.size(), -1), arrived(graph.size());
    parts[top] = 0;
    arrived[top] = flow.entry[top];

    // Each sweep takes what has arrived one more time round a cycle.
    constexpr int kMostSweeps = 2000;
    constexpr double kNegligible = 1e-9;
    for (std::uint32_t group = index.groupOf(top) + 1; group-- > 0;) {
        bool isMoving = true;
        for (int sweep = 0; isMoving && sweep < kMostSweeps; ++sweep) {
            isMoving = false;
            for (const GraphRow row : index.members(group)) {
                if (parts[row] < 0 || (sweep > 0 && arrived[row] <= kNegligible * flow.entry[top]))
                    continue;
                const double part = flow.through[row] > 0 ? std::exchange(arrived[row], 0) / flow.through[row] : 0;
                parts[row] += part;
                for (const ArcId arc : index.arcsFrom(row)) {
                    const GraphRow callee = graph.arcs.callee[arc];
                    arrived[callee] += part * flow.carried[arc];
                    if (flow.carried[arc] > 0 || index.groupOf(callee) != group)
                        parts[callee] = std::max(parts[callee], 0.0);
                }
                isMoving = index.isInCycle(row);
            }
            if (isMoving)
                stopIfCancelled();
        }
    }
    return parts;
}

} // namespace

GraphFlow flowFrom(const GraphFocus& focus, const CallGraph& graph, const GraphIndex& index, std::size_t metric) {
    GraphFlow flow = flowOf(graph, index, metric);
    const CallGraph::Arcs& arcs = graph.arcs;
    std::vector<bool> isOnPath(graph.size());
    for (const GraphRow row : focus.path)
        isOnPath[row] = true;
    for (ArcId arc = 0; arc < arcs.size(); ++arc)
        if (isOnPath[arcs.callee[arc]])
            flow.through[arcs.caller[arc]] -= std::exchange(flow.carried[arc], 0);

    // The calls within its cycle count inner levels again, so they share what the rest leaves of its total.
    const GraphRow top = focus.path.back();
    const auto isInCycle = [&](ArcId arc) { return index.groupOf(arcs.callee[arc]) == index.groupOf(top); };
    double inCycle = 0;
    for (const ArcId arc : index.arcsFrom(top))
        inCycle += isInCycle(arc) ? flow.carried[arc] : 0;
    const double excess =
        std::clamp(flow.through[top] - static_cast<double>(graph.costs[metric].total[top]), 0.0, inCycle);
    for (const ArcId arc : index.arcsFrom(top))
        if (excess > 0 && isInCycle(arc))
            flow.carried[arc] *= 1 - excess / inCycle;
    flow.through[top] -= excess;

    flow.roots = {top};
    std::ranges::fill(flow.entry, 0);
    flow.entry[top] = static_cast<double>(focus.cost);
    return flow;
}

CallGraph graphWithin(const GraphFocus& focus, const CallGraph& graph, const GraphIndex& index, std::size_t metric) {
    const GraphFlow flow = flowFrom(focus, graph, index, metric);
    const std::vector<double> parts = partsOf(flow, graph, index);
    const GraphRow top = focus.path.back();
    const CostColumns& whole = graph.costs[metric];
    const auto isWhole = [&](GraphRow row) {
        return row == top ? focus.cost == whole.total[top] : std::abs(parts[row] - 1) < 1e-9;
    };
    const auto partOf = [&](GraphRow row, Cost cost) {
        return std::min(focus.cost, isWhole(row) ? cost : roundedCost(parts[row] * static_cast<double>(cost)));
    };

    CallGraph within;
    std::vector<GraphRow> rows(graph.size());
    std::vector<double> spent;
    std::vector<Cost> exactSelf;
    Cost unshared = focus.cost;
    for (GraphRow row = 0; row < graph.size(); ++row) {
        if (parts[row] < 0)
            continue;
        rows[row] = within.size();
        within.function.push_back(graph.function[row]);
        if (!graph.calls.empty())
            within.calls.push_back(isWhole(row) ? graph.calls[row] : kUnknown);
        // What the focus has whole is kept out of the sharing, so that rounding cannot touch it.
        const bool isExact = isWhole(row) && whole.self[row] <= unshared;
        exactSelf.push_back(isExact ? whole.self[row] : 0);
        spent.push_back(isExact ? 0 : parts[row] * flow.spent[row]);
        unshared -= exactSelf.back();
    }
    std::vector<ArcId> arcs;
    for (ArcId arc = 0; arc < graph.arcs.size(); ++arc) {
        const GraphRow caller = graph.arcs.caller[arc], callee = graph.arcs.callee[arc];
        if (parts[caller] < 0 || parts[callee] < 0)
            continue;
        arcs.push_back(arc);
        within.arcs.caller.push_back(rows[caller]);
        within.arcs.callee.push_back(rows[callee]);
        within.arcs.calls.push_back(isWhole(caller) ? graph.arcs.calls[arc] : kUnknown);
    }
    while (within.costs.size() < graph.costs.size())
        within.addMetric();

    CostColumns& costs = within.costs[metric];
    costs.self = sharedOut(unshared, spent);
    std::ranges::transform(costs.self, exactSelf, costs.self.begin(), std::plus());
    for (GraphRow row = 0; row < graph.size(); ++row)
        if (parts[row] >= 0)
            costs.total[rows[row]] = std::max(costs.self[rows[row]], partOf(row, whole.total[row]));
    costs.total[rows[top]] = focus.cost;
    for (ArcId arc = 0; arc < arcs.size(); ++arc) {
        const Cost cost = partOf(graph.arcs.caller[arcs[arc]], graph.arcs.costs[metric][arcs[arc]]);
        within.arcs.costs[metric][arc] = cost;
        // A function costs at least what any one caller pays for it.
        Cost& calleeTotal = costs.total[within.arcs.callee[arc]];
        calleeTotal = std::max(calleeTotal, std::min(cost, whole.total[graph.arcs.callee[arcs[arc]]]));
    }
    return within;
}

} // namespace capview
