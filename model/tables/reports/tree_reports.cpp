// The reports that have a row for each node.

#include "model/analysis/hot_paths.h"
#include "model/base/error.h"
#include "model/query/lookup.h"
#include "model/tables/reports/parts.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

namespace {

/// All of a report on nodes but the names.
template <typename NodeOf>
Report nodesReport(const Slice& slice, std::size_t rows, const NodeOf& nodeOf) {
    Report report = headed(slice, slice.isTreeEstimated());
    Table& table = report.table;
    table.key = "nodes";
    table.rows = rows;
    table.nameHeading = "Function";
    const CallTree& tree = slice.tree();
    const FiguresOf figures = [=, &slice](std::size_t row) { return figuresOf(slice, nodeOf(row)); };
    addCostColumns(table, slice, figures, &Figures::total);
    addCostColumns(table, slice, figures, &Figures::self);
    addCallsColumn(table, slice, figures);
    table.fields.push_back(
        {"depth", [=, &tree](std::size_t row) { return Value::of(Count{tree.depth[nodeOf(row)]}); }});
    addNameFields(table, slice, figures);
    addCostFields(table, slice, figures);
    addLengthFields(table, slice, figures);
    if (std::ranges::any_of(tree.marks, [](std::uint8_t marks) { return marks & Incomplete; }))
        table.fields.push_back(
            {"incomplete", [=, &tree](std::size_t row) { return Value::flag(tree.marks[nodeOf(row)] & Incomplete); }});
    return report;
}

Report reportOnPath(const Slice& slice, const std::vector<NodeId>& path) {
    const auto nodes = std::make_shared<const std::vector<NodeId>>(path);
    Report report = nodesReport(slice, path.size(), [nodes](std::size_t row) { return (*nodes)[row]; });
    report.table.columns.insert(report.table.columns.begin(),
                                {"Depth", [](std::size_t row) { return std::to_string(row); }});
    report.table.name = [nodes, &slice](std::size_t row, std::size_t room) {
        return fitted(slice.nameOf((*nodes)[row]), room);
    };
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
        report.table.footer = "The path goes on for " + counted(whole - path.size(), "more step") + ".";
    return report;
}

std::string callPathText(const Slice& slice, NodeId node) {
    return textOf(
        [&](Output& out) { writeReport(out, reportOnPath(slice, slice.tree().pathTo(node)), ReportFormat::Text); });
}

Report treeReport(const Slice& slice, const RowChoice& choice) {
    const std::vector<bool> chosen = chosenNodes(slice.tree(), slice.costs(), slice.total(), choice);
    const NodeOrder before = [&](NodeId a, NodeId b) {
        return comesBefore(figuresOf(slice, a), figuresOf(slice, b), *choice.sort, slice.names());
    };
    const auto rows = std::make_shared<const std::vector<TreeRow>>(
        inPreOrder(slice.tree(), chosen, choice.sort ? before : NodeOrder()));
    Report report = nodesReport(slice, rows->size(), [rows](std::size_t row) { return (*rows)[row].node; });
    report.table.name = [rows, &slice](std::size_t row, std::size_t room) {
        return branchedName(slice, (*rows)[row], room);
    };
    Cost unlisted = 0;
    for (NodeId node = 1; node < chosen.size(); ++node)
        addTo(unlisted, chosen[node] ? 0 : slice.costs().self[node]);
    report.table.footer = leftOut(chosen.size() - rows->size(), "node", unlisted, slice, choice);
    return report;
}

} // namespace capview
