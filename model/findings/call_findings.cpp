#include "model/findings/call_findings.h"

#include "model/base/progress.h"
#include "model/query/lookup.h"
#include "model/text/units.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace capview {
namespace {

constexpr double kExplosionFactor = 100, kSlowFactor = 10, kLeastSlowPercent = 5;
constexpr int kMostOfAKind = 2;

struct Explosion {
    FunctionId caller, callee;
    Count callerCalls, calls;
    Cost cost;
    NodeId node = kNoNode;

    double factor() const { return static_cast<double>(calls) / static_cast<double>(std::max<Count>(callerCalls, 1)); }
    double weight() const { return static_cast<double>(calls) * static_cast<double>(cost); }
};

std::vector<Explosion> explosions(const FindingList& list) {
    std::vector<Explosion> all;
    const auto consider = [&](const Explosion& call) {
        if (call.factor() >= kExplosionFactor && call.caller != call.callee && list.matters(call.cost) &&
            !isBookkeeping(list.slice, call.callee))
            all.push_back(call);
    };
    if (const CallGraph* graph = list.slice.graph()) {
        const CallGraph::Arcs& arcs = graph->arcs;
        for (ArcId arc = 0; arc < arcs.size(); ++arc)
            consider({graph->function[arcs.caller[arc]], graph->function[arcs.callee[arc]],
                      graph->calls.empty() ? kUnknown : graph->calls[arcs.caller[arc]], arcs.calls[arc],
                      arcs.costs[list.slice.metricIndex()][arc]});
    } else {
        const CallTree& tree = list.tree;
        for (NodeId node = 1; node < tree.calls.size(); stopIfCancelled(++node))
            consider({tree.function[tree.parent[node]], tree.function[node], tree.calls[tree.parent[node]],
                      tree.calls[node], list.total[node], node});
    }
    std::ranges::stable_sort(all, std::greater(), &Explosion::weight);
    // The same loop on another path is no news.
    std::set<std::pair<FunctionId, FunctionId>> told;
    std::erase_if(all, [&](const Explosion& call) { return !told.emplace(call.caller, call.callee).second; });
    return all;
}

/// A node's figures must not pass for those of all its function's calls.
std::string_view pathCaveat(const FindingList& list, NodeId node) {
    const FunctionCost* row = list.slice.costOf(list.tree.function[node]);
    return node == kRoot || !row || row->calls == list.tree.calls[node] ? "" : " on one call path";
}

/// The mean length of all calls but the longest.
double usualLength(const FindingList& list, NodeId node) {
    return static_cast<double>(list.total[node] - list.tree.lengths[node].longest) /
           static_cast<double>(list.tree.calls[node] - 1);
}

bool hasSlowCall(const FindingList& list, NodeId node) {
    const Cost longest = list.tree.lengths[node].longest;
    return list.tree.calls[node] >= 3 && list.matters(longest, kLeastSlowPercent) &&
           !(list.tree.marks[node] & TotalUnknown) && usualLength(list, node) >= 0 &&
           static_cast<double>(longest) >= kSlowFactor * usualLength(list, node);
}

} // namespace

void findExplosions(FindingList& list) {
    const std::vector<Explosion> all = explosions(list);
    for (const Explosion& call : all | std::views::take(kMostOfAKind)) {
        // Beside a far bigger one, the others are ordinary loops.
        if (call.weight() * 10 < all.front().weight())
            break;
        std::string from = call.callerCalls == 1  ? " in a single call"
                           : call.callerCalls > 1 ? " in " + counted(call.callerCalls, "call")
                                                  : "";
        if (call.node != kNoNode)
            from += pathCaveat(list, list.tree.parent[call.node]);
        list.add({Finding::Kind::CallExplosion, "Called very often",
                  list.named(call.caller) + " calls " + list.named(call.callee) + " " + counted(call.calls, "time") +
                      from + ", at a cost of " + list.figure(call.cost),
                  call.node == kNoNode ? heaviestNode(list.slice, call.callee) : call.node, call.callee, call.cost,
                  list.slice.isListEstimated() || list.slice.areTotalsEstimated()});
    }
}

void findSlowCalls(FindingList& list) {
    const CallTree& tree = list.tree;
    if (!list.slice.hasCallLengths() || tree.calls.empty())
        return;
    const auto longest = [&](NodeId node) { return tree.lengths[node].longest; };
    std::vector<NodeId> slow;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        if (!hasSlowCall(list, node) || list.waitAround(node) == Wait::Join || list.waits.isIdle(node))
            continue;
        // One slow call makes all its callers slow: the innermost that explains most of it stands for them.
        if (slow.empty() || !tree.contains(slow.back(), node))
            slow.push_back(node);
        else if (longest(node) > longest(slow.back()) / 5 * 4)
            slow.back() = node;
    }
    std::ranges::stable_sort(slow, std::greater(), longest);
    for (const NodeId node : slow | std::views::take(kMostOfAKind)) {
        const bool isFirst = tree.lengths[node].first == longest(node);
        const double usual = usualLength(list, node);
        const std::string others = usual < 1 && list.slice.metric().isTime()
                                       ? " were too short to time"
                                       : " took " + formatMean(usual, list.slice.metric()) + " on average";
        list.add({Finding::Kind::SlowCall, isFirst ? "Slow first call" : "One slow call",
                  (isFirst ? "The first call of " : "One later call of ") +
                      list.namedAt(node).append(pathCaveat(list, node)) + " took " + list.figure(longest(node)) +
                      ", where the other " + formatCount(tree.calls[node] - 1) + others,
                  node, tree.function[node], longest(node)});
    }
}

} // namespace capview
