#include "model/query/graph_folding.h"

#include "model/base/progress.h"
#include "model/profile/graph_flow.h"

#include <algorithm>

namespace capview {
namespace {

/// For each hidden function, the part of its flow that is spent before it reaches one that is not hidden.
std::vector<double> hiddenParts(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow,
                                std::span<const char> isHidden) {
    constexpr int kMostSweeps = 200;
    std::vector<double> parts(graph.size());
    for (std::uint32_t group = 0; group < index.groupCount(); stopIfCancelled(++group)) {
        bool isGrowing = true;
        for (int sweep = 0; isGrowing && sweep < kMostSweeps; ++sweep) {
            isGrowing = false;
            for (const GraphRow row : index.members(group)) {
                if (!isHidden[graph.function[row]] || flow.through[row] <= 0)
                    continue;
                double kept = flow.spent[row];
                for (const ArcId arc : index.arcsFrom(row))
                    kept += flow.carried[arc] * parts[graph.arcs.callee[arc]];
                const double before = std::exchange(parts[row], kept / flow.through[row]);
                isGrowing = isGrowing || (index.isInCycle(row) && parts[row] - before > 1e-9);
            }
            if (isGrowing)
                stopIfCancelled();
        }
    }
    return parts;
}

} // namespace

std::vector<FunctionCost> functionCostsWithout(const CallGraph& graph, std::size_t metric,
                                               std::span<const char> isHidden) {
    const GraphIndex index(graph);
    const GraphFlow flow = flowOf(graph, index, metric);
    const std::vector<double> parts = hiddenParts(graph, index, flow, isHidden);

    // The program comes last, for what has no other caller left.
    std::vector<FunctionCost> rows = functionCosts(graph, metric);
    rows.push_back({.function = kProgramFunction, .calls = kUnknown});
    std::vector<double> gains(rows.size());
    Cost hidden = 0;
    for (GraphRow row = 0; row < graph.size(); ++row) {
        if (isHidden[graph.function[row]]) {
            addTo(hidden, rows[row].self);
            gains.back() += flow.entry[row] * parts[row];
        } else {
            for (const ArcId arc : index.arcsFrom(row))
                gains[row] += flow.carried[arc] * parts[graph.arcs.callee[arc]];
        }
    }

    const std::vector<Cost> shares = sharedOut(hidden, gains);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        addTo(rows[row].self, shares[row]);
        rows[row].total = std::max(rows[row].total, rows[row].self);
    }
    std::erase_if(rows, [&](const FunctionCost& row) {
        return row.function == kProgramFunction ? row.self == 0 : isHidden[row.function];
    });
    return rows;
}

} // namespace capview
