#pragma once

#include "model/tables/cost_tables.h"
#include "model/tables/reports/reports.h"

#include <algorithm>
#include <cmath>

/// What the reports have in common.
namespace capview::reports {

/// A name shortened to fit.
std::string fitted(std::string_view name, std::size_t room);

/// A report without rows, that says what the slice is made of, and whether the rows to come are estimates.
Report headed(const Slice& slice, bool isEstimated);
/// The line of a heading that names the focus as the base of shares.
std::string focusLine(const Slice& slice);

/// Says in the heading and the facts how far the totals of the list and of the arcs can be trusted.
void addTotalsCaveat(Report& report, const Slice& slice);

/// The text shows these columns, the one that the rows are sorted by, and then each row's function.
void printFunctions(Report& report, const Slice& slice, std::vector<std::string> keys, std::string_view sort = {});

enum class Relation { Caller, Function, Callee };
/// As the table's first column.
void addRelation(Table& table, const Cells<Relation>& relation);

/// Whether one row comes before another: names from A, figures from the greatest, unknown last.
using RowOrder = std::function<bool(const FunctionCost&, const FunctionCost&)>;
RowOrder orderBy(std::string_view key, const FunctionTable& names);

/// A node in a report of a tree.
struct TreeRow {
    NodeId node;
    /// Bit `d` is set if the row, or its ancestor, at depth `d + 1` has a later sibling.
    std::uint32_t continuing = 0;
};
using NodeOrder = std::function<bool(NodeId, NodeId)>;
/// The chosen nodes in pre-order. With no `before`, siblings keep the tree's order.
std::vector<TreeRow> inPreOrder(const TreeOrder& order, const std::vector<bool>& chosen, const NodeOrder& before);
/// The weightiest nodes, each with its parent, until the choice has enough. Shares are of `whole`.
std::vector<bool> chosenNodes(const CallTree& tree, const CostColumns& weights, Cost whole, const RowChoice& choice);
/// The row's name after the lines that join it to its parent.
std::string branchedName(const Slice& slice, TreeRow row, std::size_t room);

/// A footer for rows that are not listed; empty if there are none.
std::string leftOut(std::size_t count, std::string_view noun, Cost self, const Slice& slice, const RowChoice& choice);
/// How to get the other rows, where the number of rows is all that limits them.
std::string_view hintForMore(const RowChoice& choice);

/// Keeps those of the sorted rows that the choice asks for. Returns the footer.
template <typename Row, typename CostsOfRow>
std::string keepChosen(std::vector<Row>& rows, const Slice& slice, const RowChoice& choice, std::string_view noun,
                       CostsOfRow costsOfRow) {
    const bool isByTotal = choice.sort == "total";
    std::size_t kept = 0;
    Cost listed = 0, unlisted = 0;
    for (const Row& row : rows) {
        const FunctionCost& costs = costsOfRow(row);
        const Share share = slice.share(isByTotal ? costs.shownTotal() : costs.shownSelf());
        const bool isWanted = kept < choice.top && std::abs(share.value_or(0)) >= choice.minPercent &&
                              (!choice.cumulative || slice.share(listed).value_or(0) < *choice.cumulative);
        addTo(isWanted ? listed : unlisted, costs.shownSelf() == kUnknown ? 0 : costs.self);
        if (isWanted)
            rows[kept++] = row;
    }
    const std::size_t dropped = rows.size() - kept;
    rows.resize(kept);
    return leftOut(dropped, noun, unlisted, slice, choice);
}

} // namespace capview::reports
