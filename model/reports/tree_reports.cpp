// The reports that have a row for each node.

#include "model/analysis/tree_order.h"
#include "model/reports/parts.h"

#include <numeric>
#include <queue>

namespace capview {

using namespace reports;

namespace {

/// Which nodes are listed: the heaviest first, each with its parent, until the choice has enough.
std::vector<bool> chosenNodes(const Slice& slice, const RowChoice& choice) {
    const CallTree& tree = slice.tree();
    const CostColumns& costs = slice.costs();
    const bool takesAll = choice.top >= tree.size() && choice.minPercent == 0 && !choice.cumulative;
    std::vector<bool> chosen(tree.size(), takesAll);
    const auto lighter = [&](NodeId a, NodeId b) {
        return std::pair(costs.total[a], b) < std::pair(costs.total[b], a);
    };
    std::priority_queue<NodeId, std::vector<NodeId>, decltype(lighter)> next(lighter);
    next.push(kRoot);
    Cost listed = 0;
    for (std::size_t count = 0; !takesAll && !next.empty() && count <= choice.top; ++count) {
        const NodeId node = next.top();
        next.pop();
        chosen[node] = true;
        addTo(listed, costs.self[node]);
        if (choice.cumulative && slice.share(listed).value_or(0) >= *choice.cumulative)
            break;
        for (const NodeId child : tree.children(node))
            if (std::abs(slice.share(costs.total[child]).value_or(0)) >= choice.minPercent)
                next.push(child);
    }
    return chosen;
}

struct TreeRow {
    NodeId node;
    /// Bit `d` is set if the row, or its ancestor, at depth `d + 1` has a later sibling.
    std::uint32_t continuing = 0;
};

constexpr std::uint32_t kDeepestDrawn = 32;

std::vector<TreeRow> inPreOrder(const Slice& slice, const std::vector<bool>& chosen, std::optional<SortKey> sort) {
    const CallTree& tree = slice.tree();
    std::vector<TreeRow> rows, pending{{kRoot}};
    std::vector<NodeId> children;
    while (!pending.empty()) {
        const TreeRow row = rows.emplace_back(pending.back());
        pending.pop_back();
        children.clear();
        for (const NodeId child : tree.children(row.node))
            if (chosen[child])
                children.push_back(child);
        if (sort)
            std::ranges::stable_sort(children, [&](NodeId a, NodeId b) {
                return comesBefore(figuresOf(slice, a), figuresOf(slice, b), *sort, slice.names());
            });
        const std::uint32_t bit = tree.depth[row.node] < kDeepestDrawn ? 1U << tree.depth[row.node] : 0;
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            pending.push_back({*child, row.continuing | (child == children.rbegin() ? 0 : bit)});
    }
    return rows;
}

/// The lines that join a row to its parent. Past the deepest level that is drawn, a number gives the depth.
std::string branches(std::uint32_t depth, std::uint32_t continuing) {
    std::string text;
    for (std::uint32_t level = 0; level < std::min(depth, kDeepestDrawn); ++level) {
        const bool continues = continuing >> level & 1;
        text += level + 1 == depth ? (continues ? "├ " : "└ ") : (continues ? "│ " : "  ");
    }
    return depth > kDeepestDrawn ? text + "[" + std::to_string(depth) + "] " : text;
}

/// All of a report on nodes but the names.
template <typename NodeOf>
Report nodesReport(const Slice& slice, std::size_t rows, NodeOf nodeOf) {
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

std::string nodeName(const Slice& slice, NodeId node, std::size_t room) {
    return fitted(slice.nameOf(node), room) + (slice.tree().marks[node] & Incomplete ? " (had not returned)" : "");
}

} // namespace

Report treeReport(const Slice& slice, const RowChoice& choice) {
    const std::vector<bool> chosen = chosenNodes(slice, choice);
    const auto rows = std::make_shared<const std::vector<TreeRow>>(inPreOrder(slice, chosen, choice.sort));
    Report report = nodesReport(slice, rows->size(), [rows](std::size_t row) { return (*rows)[row].node; });
    report.table.name = [rows, &slice](std::size_t row, std::size_t room) {
        const auto [node, continuing] = (*rows)[row];
        const std::uint32_t depth = slice.tree().depth[node];
        const std::size_t indent = 2 * std::min(depth, kDeepestDrawn);
        return branches(depth, continuing) + nodeName(slice, node, room - std::min(room, indent));
    };
    Cost unlisted = 0;
    for (NodeId node = 1; node < chosen.size(); ++node)
        addTo(unlisted, chosen[node] ? 0 : slice.costs().self[node]);
    report.table.footer = leftOut(chosen.size() - rows->size(), "node", unlisted, slice);
    return report;
}

} // namespace capview
