#include "views/export/box_summary.h"

#include "model/compare/noise.h"
#include "model/text/units.h"

namespace capview {

std::string boxSummary(const Scene& scene, NodeId node) {
    const Slice& slice = *scene.slice;
    const CallTree& tree = slice.tree();
    const Metric& metric = slice.metric();
    if (scene.comparison) {
        const Verdict verdict = verdictOnNode(*scene.comparison, node, Part::Total);
        const Presence presence = scene.comparison->presenceOfNode(node);
        const std::string growth = presence == Presence::New    ? "new"
                                   : presence == Presence::Gone ? "gone"
                                                                : verdict.growthText();
        return "Total " + formatCostWithUnit(verdict.before, metric) + " → " +
               formatCostWithUnit(verdict.after, metric) + " (" + growth + ")" +
               (verdict.margin ? ", 95 % interval " + verdict.intervalText(metric) : "");
    }
    const auto figure = [&](Cost cost) {
        return formatCostWithUnit(cost, metric) + " (" + formatShare(slice.share(cost)) + ")";
    };
    const Count calls = node == kRoot ? kUnknown : tree.shownCalls(node);
    return "Total " + figure(tree.shownTotal(node, slice.metricIndex())) + ", self " +
           figure(tree.shownSelf(node, slice.metricIndex())) +
           (calls == kUnknown ? "" : ", " + counted(calls, "call")) + (slice.isTreeEstimated() ? ", estimated" : "");
}

} // namespace capview
