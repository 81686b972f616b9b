// The reports that have a row for each node.

#include "model/analysis/hot_paths.h"
#include "model/base/counts.h"
#include "model/base/error.h"
#include "model/query/lookup.h"
#include "model/tables/reports/parts.h"

namespace capview {

using namespace reports;

namespace {

Report nodesReport(const Slice& slice, std::size_t rows, const Cells<NodeId>& node, std::string_view sort) {
    Report report = headed(slice, slice.isTreeEstimated());
    report.table = tableOfNodes(slice, rows, node);
    printFunctions(report, slice, {"total", "total_percent", "self", "self_percent", "calls"}, sort);
    return report;
}

Report reportOnPath(const Slice& slice, const std::vector<NodeId>& path) {
    const auto nodes = std::make_shared<const std::vector<NodeId>>(path);
    Report report = nodesReport(slice, path.size(), [nodes](std::size_t row) { return (*nodes)[row]; }, {});
    report.printed.insert(report.printed.begin(), report.table.pick({"depth"}).front());
    return report;
}

} // namespace

Report pathReport(const Slice& slice, const RowChoice& choice) {
    const NodeId through = choice.function == kNoFunction ? kRoot : heaviestNode(slice, choice.function);
    if (through == kNoNode)
        throw Error("the estimated tree has no call of " + std::string(slice.names().name(choice.function)));
    std::vector<NodeId> path = slice.tree().pathTo(criticalPath(slice, through).back());
    const std::size_t whole = path.size();
    while (path.size() > 1 && (path.size() - 1 > choice.top ||
                               slice.share(slice.costs().total[path.back()]).value_or(0) < choice.minPercent))
        path.pop_back();
    Report report = reportOnPath(slice, path);
    if (path.size() < whole)
        report.footer = "The path goes on for " + counted(whole - path.size(), "more step") + ".";
    return report;
}

std::string callPathText(const Slice& slice, NodeId node) {
    return textOf(
        [&](Output& out) { writeReport(out, reportOnPath(slice, slice.tree().pathTo(node)), ReportFormat::Text); });
}

Report treeReport(const Slice& slice, const RowChoice& choice) {
    const std::vector<bool> chosen = chosenNodes(slice.tree(), slice.costs(), slice.shareBase(), choice);
    const auto costs = [&tree = slice.tree(), metric = slice.metricIndex()](NodeId node) {
        return costsOfNode(tree, metric, node);
    };
    const NodeOrder before = [&, order = orderBy(choice.sort, slice.names())](NodeId a, NodeId b) {
        return order(costs(a), costs(b));
    };
    const auto rows = std::make_shared<const std::vector<TreeRow>>(
        inPreOrder(slice.order(), chosen, choice.sort.empty() ? NodeOrder() : before));
    Report report =
        nodesReport(slice, rows->size(), [rows](std::size_t row) { return (*rows)[row].node; }, choice.sort);
    report.fitted = [rows, &slice](std::size_t row, std::size_t room) {
        return branchedName(slice, (*rows)[row], room);
    };
    Cost unlisted = 0;
    for (NodeId node = 1; node < chosen.size(); ++node)
        addTo(unlisted, chosen[node] ? 0 : slice.costs().self[node]);
    report.footer = leftOut(chosen.size() - rows->size(), "node", unlisted, slice, choice);
    return report;
}

} // namespace capview
