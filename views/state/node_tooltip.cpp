#include "views/state/node_tooltip.h"

#include "model/compare/noise.h"
#include "model/query/graph_trees.h"
#include "model/text/units.h"
#include "views/common/text.h"

namespace capview {
namespace {

QString row(std::string_view label, std::initializer_list<std::string> cells, int span = 1) {
    QString html = "<tr><td>" + escaped(label) + "</td>";
    for (const std::string& cell : cells)
        html += QString("<td colspan=%1 align=%2 style='white-space:pre; padding-left:14px'>")
                    .arg(span)
                    .arg(span > 1 ? "left" : "right") +
                escaped(cell) + "</td>";
    return html + "</tr>";
}

std::string selfAndTotal(Count self, Count total) {
    return formatCount(self) + " self, " + formatCount(total) + " total";
}

QString costRows(const Slice& slice, NodeId node) {
    const CallTree& tree = slice.tree();
    const BoxFields box(slice, tree, node);
    const auto cost = [&](Cost value) { return formatCostWithUnit(value, slice.metric()); };
    const auto of = [](Share share, const std::string& whole) { return formatShare(share) + " of " + whole; };
    QString html =
        row("Self", {cost(box.self()), of(box.selfOfProgram(), slice.baseName()), of(box.selfOfTotal(), "its total")});
    html += row("Total", {cost(box.total()), of(box.totalOfProgram(), slice.baseName()),
                          node == kRoot ? "" : of(box.totalOfParent(), "parent")});
    if (const auto samples = slice.isTreeEstimated() ? std::nullopt : samplesBehind(slice))
        html += row("Samples",
                    {selfAndTotal(BoxFields(*samples, tree, node).self(), BoxFields(*samples, tree, node).total())}, 3);
    if (box.calls() != kUnknown)
        html += row("Calls", {formatCount(box.calls())});
    if (node != kRoot && slice.hasCallLengths() && !tree.lengths.empty()) {
        const CallLengths& lengths = tree.lengths[node];
        html += row("First call", {cost(lengths.first)}) + row("Shortest", {cost(lengths.shortest)}) +
                row("Longest", {cost(lengths.longest)});
    }
    return html;
}

QString changeRows(const Comparison& comparison, NodeId node) {
    const BoxFields before(*comparison.before, node), after(*comparison.after, node);
    const auto sides = [](const char* label, const Verdict& verdict, const Metric& metric) {
        return row(label, {formatCost(verdict.before, metric), formatCost(verdict.after, metric),
                           formatChange(verdict.change(), metric), verdict.marginText(metric),
                           verdict.isSame() ? "same" : ""});
    };
    const Metric& cost = comparison.after->metric();
    const bool hasCalls = before.calls() != kUnknown || after.calls() != kUnknown;
    return row("", {"Before", "After", "Change", knowsNoise(comparison) ? "Noise" : ""}) +
           sides("Self", verdictOnNode(comparison, node, Part::Self), cost) +
           sides("Total", verdictOnNode(comparison, node, Part::Total), cost) +
           (hasCalls ? sides("Calls", {before.calls(), after.calls()}, {}) : "");
}

} // namespace

QString nodeTooltip(const Scene& scene, NodeId node) {
    const Slice& slice = *scene.slice;
    const FunctionId function = slice.tree().function[node];
    QString html = nameHeading(slice.nameOf(node));
    for (const std::string_view place : {slice.names().module(function), slice.names().file(function)})
        if (!place.empty())
            html += "<br>" + wrappableName(place);
    html += "<table style='margin-top:6px'>" +
            (scene.comparison ? changeRows(*scene.comparison, node) : costRows(slice, node)) + "</table>";
    if (scene.isIncomplete(node))
        html += "<p>* Its last call had not returned when the profile was taken.</p>";
    if (scene.isInlined(node))
        html += "<p>Inlined: its code was compiled into its caller.</p>";
    if (isSmallerCalls(slice.names(), function))
        html += "<p>Not a function: the sum of the calls that have no box here. Open it to see them.</p>";
    if (slice.isTreeEstimated())
        html += "<p>Estimated from the call graph.</p>";
    return "<qt>" + html + "</qt>";
}

std::optional<Slice> samplesBehind(const Slice& slice) {
    const std::optional<std::size_t> counts = slice.metric().sampleCounts;
    if (!counts || counts == slice.metricIndex() || slice.isListEstimated())
        return std::nullopt;
    return slice.inMetric(*counts);
}

std::string samplesOfFunction(const Slice& samples, FunctionId function) {
    const FunctionCost* row = samples.costOf(function);
    return row ? selfAndTotal(row->shownSelf(), row->shownTotal()) : "";
}

QString spokenNode(const Scene& scene, NodeId node) {
    const BoxText text = scene.textOf(node);
    return toQString(scene.slice->nameOf(node)) + toQString(", " + text.share + ", " + text.cost + ", level ") +
           QString::number(scene.slice->tree().depth[node]) + (scene.slice->isTreeEstimated() ? ", estimated" : "");
}

} // namespace capview
