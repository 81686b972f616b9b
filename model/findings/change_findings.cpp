#include "model/findings/change_findings.h"

#include "model/analysis/hot_paths.h"
#include "model/base/progress.h"
#include "model/compare/noise.h"
#include "model/query/graph_trees.h"
#include "model/text/names.h"
#include "model/text/units.h"

namespace capview {
namespace {

constexpr std::size_t kMostFunctions = 5;
constexpr double kLeastShare = 0.5;
/// Among many functions, some are always just outside their interval.
constexpr double kLeastMargins = 1.5;

NodeId mostChangedNodeOf(const Comparison& comparison, FunctionId function) {
    const CallTree& tree = comparison.after->tree();
    NodeId best = kNoNode;
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node))
        if (tree.function[node] == function &&
            (best == kNoNode || sizeOfChange(comparison.selfChange(node)) > sizeOfChange(comparison.selfChange(best))))
            best = node;
    return best;
}

Finding findingOf(const Comparison& comparison, const FunctionChange& row) {
    const Slice& after = *comparison.after;
    const auto cost = [&](const FunctionCost* side) { return formatCostWithUnit(side->shownSelf(), after.metric()); };
    const auto calls = [](const FunctionCost* side) {
        return side->calls == kUnknown ? "" : " in " + counted(side->calls, "call");
    };
    Finding finding{.kind = Finding::Kind::SelfCost,
                    .sentence = shorten(after.names().name(row.function), Shortening::OneScope),
                    .node = mostChangedNodeOf(comparison, row.function),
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
    for (const FunctionChange& row : comparison.rows) {
        const Cost size = sizeOfChange(row.selfChange());
        if (findings.size() > kMostFunctions || size <= 0 || before.share(size).value_or(100) < kLeastShare)
            break;
        if (!isSmallerCalls(after.names(), row.function) &&
            !verdictOnFunction(comparison, row.function, Part::Self).isSame(kLeastMargins))
            findings.push_back(findingOf(comparison, row));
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
