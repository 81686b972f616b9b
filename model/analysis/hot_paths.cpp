#include "model/analysis/hot_paths.h"

#include "model/query/lookup.h"

namespace capview {
namespace {

/// A row that stands for no code can still hold some, as the outer rows of .NET's traces do.
auto isCodeIn(const Slice& slice) {
    return [&slice](NodeId node) {
        return !slice.tree().isLeaf(node) || !isBookkeeping(slice, slice.tree().function[node]);
    };
}

template <typename WeightOf>
NodeId pathEnd(const Slice& slice, const Waits& waits, WeightOf weightOf) {
    constexpr double kLeastPercent = 3;
    const CallTree& tree = slice.tree();
    const double least = static_cast<double>(slice.costs().total[kRoot] - waits.idleCostBetween(kRoot, tree.size())) *
                         kLeastPercent / 100;
    const auto isMinor = [&](Cost weight, NodeId caller) {
        return caller != kRoot && (static_cast<double>(weight) < least || weight < slice.costs().self[caller] / 4);
    };
    std::vector<bool> isOnPath(slice.names().size());
    NodeId end = kRoot;
    for (NodeId at = kRoot; waits.of(tree.function[at]) == Wait::None;) {
        const NodeId next = heaviestChild(tree, at, weightOf, isCodeIn(slice));
        if (next == kNoNode || isMinor(weightOf(next), at))
            break;
        at = next;
        // Recursion that leads to no new function adds nothing.
        if ((!isOnPath[tree.function[at]] || !slice.names().hasName(tree.function[at])) &&
            !isBookkeeping(slice, tree.function[at]))
            end = at;
        isOnPath[tree.function[at]] = true;
    }
    return end;
}

} // namespace

std::vector<NodeId> criticalPath(const Slice& slice, NodeId start) {
    return criticalPath(slice, slice.costs().total, start);
}

std::vector<NodeId> criticalPath(const Slice& slice, std::span<const Cost> weights, NodeId start) {
    const auto weightOf = [&](NodeId node) { return weights[node]; };
    std::vector<NodeId> path;
    for (NodeId next = start; next != kNoNode; next = heaviestChild(slice.tree(), next, weightOf, isCodeIn(slice)))
        path.push_back(next);
    return path;
}

std::vector<NodeId> openingPaths(const Slice& slice, const Waits& waits) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    std::vector<NodeId> ends{
        pathEnd(slice, waits, [&](NodeId node) { return total[node] - waits.idleCostBetween(node, tree.end[node]); })};
    if (waits.of(tree.function[ends.front()]) != Wait::None) {
        const NodeId working =
            pathEnd(slice, waits, [&](NodeId node) { return total[node] - waits.costBetween(node, tree.end[node]); });
        if (!tree.contains(working, ends.front()))
            ends.push_back(working);
    }
    std::erase(ends, kRoot);
    return ends;
}

} // namespace capview
