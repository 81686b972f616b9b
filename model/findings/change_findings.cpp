#include "model/findings/change_findings.h"

#include "model/analysis/hot_paths.h"
#include "model/base/progress.h"
#include "model/compare/noise.h"
#include "model/findings/memory_findings.h"
#include "model/query/graph_trees.h"
#include "model/text/names.h"
#include "model/text/units.h"

namespace capview {
namespace {

constexpr std::size_t kMostFunctions = 5;
constexpr double kLeastShare = 0.5;
/// Among many functions, some are always just outside their interval.
constexpr double kLeastMargins = 1.5;

/// Each function's own cost on both sides. Memory counts for the function that the findings of one profile blame.
class OwnCosts {
public:
    explicit OwnCosts(const Comparison& comparison) : comparison_(comparison) {
        if (!isHeld())
            return;
        const FindingList list(*comparison.after);
        const std::vector<NodeId> holders = holderOfEachNode(list);
        for (NodeId node = 1; node < list.tree.size(); stopIfCancelled(++node)) {
            if (holders[node] == kNoNode)
                continue;
            auto& [before, after] = held_[list.tree.function[holders[node]]];
            addTo(before.self, comparison.before->costs().self[node]);
            addTo(after.self, comparison.after->costs().self[node]);
        }
        for (const FunctionChange& row : comparison.rows)
            if (const auto held = held_.find(row.function); held != held_.end())
                heldRows_.push_back({row.function, row.before ? &held->second.first : nullptr,
                                     row.after ? &held->second.second : nullptr});
        std::ranges::stable_sort(heldRows_, std::greater(),
                                 [](const FunctionChange& row) { return sizeOfChange(row.selfChange()); });
    }

    bool isHeld() const { return comparison_.after->metric().isMemory() && !comparison_.after->isTreeEstimated(); }
    /// Biggest change first.
    const std::vector<FunctionChange>& rows() const { return isHeld() ? heldRows_ : comparison_.rows; }

    Verdict verdictOn(const FunctionChange& row) const {
        if (!isHeld())
            return verdictOnFunction(comparison_, row.function, Part::Self);
        const auto& [before, after] = held_.at(row.function);
        return verdictOnCosts(comparison_, before.self, after.self);
    }

private:
    const Comparison& comparison_;
    std::map<FunctionId, std::pair<FunctionCost, FunctionCost>> held_;
    std::vector<FunctionChange> heldRows_;
};

NodeId mostChangedNodeOf(const Comparison& comparison, FunctionId function, bool withCallees) {
    const CallTree& tree = comparison.after->tree();
    const auto size = [&](NodeId node) {
        return sizeOfChange(withCallees ? comparison.totalChange(node) : comparison.selfChange(node));
    };
    NodeId best = kNoNode;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node))
        if (tree.function[node] == function && (best == kNoNode || size(node) > size(best)))
            best = node;
    return best;
}

Finding findingOf(const Comparison& comparison, const FunctionChange& row, bool isHeld) {
    const Slice& after = *comparison.after;
    const auto cost = [&](const FunctionCost* side) { return formatCostWithUnit(side->shownSelf(), after.metric()); };
    const auto calls = [&](const FunctionCost* side) {
        return isHeld || side->calls == kUnknown ? "" : " in " + counted(side->calls, "call");
    };
    Finding finding{.kind = Finding::Kind::SelfCost,
                    .sentence = shorten(after.names().name(row.function), Shortening::OneScope),
                    .node = mostChangedNodeOf(comparison, row.function, isHeld),
                    .function = row.function,
                    .cost = sizeOfChange(row.selfChange())};
    if (!row.before) {
        finding.title = "New";
        finding.sentence += " takes " + cost(row.after) + calls(row.after) + ".";
    } else if (!row.after) {
        finding.title = "Gone";
        finding.sentence += " took " + cost(row.before) + calls(row.before) + ".";
    } else {
        finding.title = row.selfChange() > 0 ? "Costs more" : "Costs less";
        finding.sentence +=
            " went from " + cost(row.before) + calls(row.before) + " to " + cost(row.after) + calls(row.after) + ".";
    }
    if (isHeld)
        finding.sentence += " That includes its calls of libraries.";
    finding.isEstimated = comparison.before->isListEstimated() || after.isListEstimated();
    if (finding.isEstimated)
        finding.sentence += " This is an estimate from the call graph.";
    return finding;
}

} // namespace

std::vector<Finding> findingsOf(const Comparison& comparison) {
    const Slice &before = *comparison.before, &after = *comparison.after;
    const Metric& metric = after.metric();
    const Verdict whole = verdictOnNode(comparison, kRoot, Part::Total);
    std::vector<Finding> findings{
        {Finding::Kind::CriticalPath, "In all",
         "From " + formatCostWithUnit(whole.before, metric) + " to " + formatCostWithUnit(whole.after, metric) +
             (hasRepeats(comparison) ? " a run (" : " (") + whole.growthText() + ")." +
             (whole.margin ? " The 95 % interval is " + whole.intervalText(metric) + "." : ""),
         endOfBiggestChange(comparison)}};
    const OwnCosts own(comparison);
    for (const FunctionChange& row : own.rows()) {
        const Cost size = sizeOfChange(row.selfChange());
        if (findings.size() > kMostFunctions || size <= 0 || before.share(size).value_or(100) < kLeastShare)
            break;
        if (!isSmallerCalls(after.names(), row.function) && !own.verdictOn(row).isSame(kLeastMargins))
            findings.push_back(findingOf(comparison, row, own.isHeld()));
    }
    return findings;
}

NodeId endOfBiggestChange(const Comparison& comparison) {
    const CallTree& tree = comparison.after->tree();
    const auto size = [&](NodeId node) {
        return std::max<Cost>(sizeOfChange(verdictOnNode(comparison, node, Part::Total).sureChange()), 0);
    };
    const auto isCall = [&](NodeId node) { return !isSmallerCalls(comparison.after->names(), tree.function[node]); };
    NodeId end = kRoot;
    for (NodeId next = kRoot; next != kNoNode; next = heaviestChild(tree, end, size, isCall, size(end) / 5))
        end = next;
    if (end != kRoot)
        return end;
    // The noise of the outer calls can hide a sure change inside them.
    Cost most = 0;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        const Cost change = sizeOfChange(comparison.selfChange(node));
        if (change > most && isCall(node) && !verdictOnNode(comparison, node, Part::Self).isSame(kLeastMargins)) {
            most = change;
            end = node;
        }
    }
    return comparison.before->share(most) >= kLeastShare ? end : kRoot;
}

} // namespace capview
