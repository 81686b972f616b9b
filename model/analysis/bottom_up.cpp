#include "model/analysis/bottom_up.h"

#include "model/base/progress.h"
#include "model/profile/outermost_calls.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace capview {
namespace {

std::vector<BottomUpRow::Trail> trailsOf(const CallTree& tree, FunctionId function) {
    std::vector<BottomUpRow::Trail> trails;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node))
        if (tree.function[node] == function)
            trails.push_back({node, node});
    return trails;
}

void sumTrails(const Slice& slice, BottomUpRow& row) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;

    OutermostCalls outermost;
    NodeId heaviest = kNoNode;
    for (const auto [origin, caller] : row.trails) {
        addOrUnknown(row.calls, tree.shownCalls(origin));
        addOrUnknown(row.self, tree.shownSelf(origin, slice.metricIndex()));
        if (outermost.admit(tree, origin))
            addOrUnknown(row.total, tree.shownTotal(origin, slice.metricIndex()));
        if (heaviest == kNoNode || total[origin] > total[heaviest]) {
            heaviest = origin;
            row.node = caller;
        }
        row.hasCallers = row.hasCallers || tree.parent[caller] != kRoot;
    }
}

} // namespace

std::vector<BottomUpRow> bottomUpRows(const Slice& slice, const Slice* before) {
    const bool isFlat = slice.profile().shape == Shape::Flat;
    std::vector<BottomUpRow> rows;
    rows.reserve(slice.names().size());
    const auto add = [&](const FunctionCost& cost) {
        const auto [heaviest, isCalled] = slice.nodesOf(cost.function);
        rows.push_back({cost.function, cost.calls, cost.shownSelf(), isFlat ? kUnknown : cost.shownTotal(), heaviest,
                        isCalled && !isFlat});
    };
    std::ranges::for_each(slice.functions(), add);
    const Count noCalls = slice.hasCalls() ? 0 : kUnknown;
    if (before)
        for (const FunctionCost& cost : before->functions())
            if (!slice.costOf(cost.function))
                add({.function = cost.function, .calls = noCalls});
    return rows;
}

std::vector<BottomUpRow> callersOf(const Slice& slice, const BottomUpRow& row) {
    if (!row.hasCallers)
        return {};
    const CallTree& tree = slice.tree();
    std::vector<BottomUpRow> rows;
    tsl::robin_map<FunctionId, std::size_t> places;
    for (const auto [origin, callee] : row.trails.empty() ? trailsOf(tree, row.function) : row.trails) {
        const NodeId caller = tree.parent[callee];
        if (caller == kRoot)
            continue;
        const auto [place, isNew] = places.try_emplace(tree.function[caller], rows.size());
        if (isNew)
            rows.push_back({.function = tree.function[caller]});
        rows[place->second].trails.push_back({origin, caller});
    }
    for (BottomUpRow& caller : rows)
        sumTrails(slice, caller);
    return rows;
}

} // namespace capview
