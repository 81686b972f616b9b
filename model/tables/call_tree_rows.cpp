#include "model/tables/call_tree_rows.h"

#include "model/base/progress.h"
#include "model/compare/comparison.h"
#include "model/query/lookup.h"
#include "model/tables/figures.h"
#include "model/text/names.h"

#include <algorithm>

namespace capview {
namespace {

BottomUpRow rowOf(const Slice& slice, NodeId node) {
    const CallTree& tree = slice.tree();
    return {tree.function[node],
            tree.shownCalls(node),
            tree.shownSelf(node, slice.metricIndex()),
            tree.shownTotal(node, slice.metricIndex()),
            node,
            !tree.isLeaf(node)};
}

} // namespace

CallTreeRows::CallTreeRows(SharedSlice slice, Direction direction, SharedSlice before, Sorting sorting)
    : slice_(std::move(slice)), before_(std::move(before)), direction_(direction), sorting_(std::move(sorting)),
      table_(described()) {
    root().figures.hasCallers = slice_ && (direction == Direction::TopDown || !slice_->functions().empty() ||
                                           (before_ && !before_->functions().empty()));
    childrenOf(root());
}

Table CallTreeRows::described() const {
    Table table{
        .function = [this](std::size_t row) { return items_[row].figures.function; },
        .share = [this](std::size_t row) { return (before_ ? before_ : slice_)->share(sharedCost(items_[row])); }};
    table.add(textColumn({"name", "Function"}, [this](std::size_t row) {
        return withoutReturnType(slice_->nameOfFunction(items_[row].figures.function));
    }));
    table.columns.back().text = [this](std::size_t row) { return nameOf(items_[row]); };
    if (!slice_)
        return table;
    const bool isTopDown = direction_ == Direction::TopDown;
    const auto costs = [this](std::size_t row) {
        const BottomUpRow& figures = items_[row].figures;
        return FunctionCost{.calls = figures.calls, .self = figures.self, .total = figures.total};
    };
    addFigures(table, *slice_, costs, sourcesIn(*slice_) | (isTopDown ? FromTotals : 0U));
    table.columns = table.pick({"name", "calls", "self", "total",
                                before_     ? ""
                                : isTopDown ? "total_percent"
                                            : "self_percent"});
    for (Column& column : table.columns) {
        // A row is a call path, where the figures' own words speak of a function.
        column.meaning.clear();
        column.heading += before_ && column.figure ? " after" : "";
    }
    if (before_)
        table.add(changeColumn(
            {"change", isTopDown ? "Total change" : "Self change", "After less before. Sorts by size, up or down."},
            [this](std::size_t row) { return sharedCost(items_[row]); }, slice_->metric()));
    return table;
}

std::vector<BottomUpRow> CallTreeRows::rowsBelow(const Item& item) const {
    if (direction_ == Direction::BottomUp)
        return item.parent ? callersOf(*slice_, item.figures) : bottomUpRows(*slice_, before_.get());
    if (!item.parent)
        return {rowOf(*slice_, kRoot)};
    std::vector<BottomUpRow> rows;
    for (const NodeId child : slice_->order().children(item.figures.node))
        rows.push_back(rowOf(*slice_, child));
    return rows;
}

const std::vector<CallTreeRows::Item*>& CallTreeRows::childrenOf(Item& item) {
    if (item.figures.hasCallers && item.level < kMostLevels && item.children.empty()) {
        std::vector<BottomUpRow> rows = rowsBelow(item);
        for (BottomUpRow& row : rows)
            item.children.push_back(
                &items_.emplace_back(Item{std::move(row), &item, item.level + 1, 0, items_.size()}));
        const std::vector<Item*> made = item.children;
        sortChildren(item);
        // A view reads every row from the top, which is several times quicker if they lie in that order.
        for (std::size_t row = 0; row < made.size(); ++row)
            rows[row] = std::move(item.children[row]->figures);
        for (std::size_t row = 0; row < made.size(); ++row) {
            made[row]->figures = std::move(rows[row]);
            made[row]->row = static_cast<int>(row);
        }
        item.children = made;
    }
    return item.children;
}

void CallTreeRows::workOutBelowLarge(NodeId nodes) {
    constexpr std::size_t kMostItems = 4'000'000;
    for (std::size_t next = 1; direction_ == Direction::TopDown && next < items_.size() && items_.size() < kMostItems;
         stopIfCancelled(++next))
        if (const NodeId node = items_[next].figures.node; slice_->tree().end[node] - node > nodes)
            childrenOf(items_[next]);
}

Cost CallTreeRows::sharedCost(const Item& item) const {
    const Cost cost = direction_ == Direction::TopDown ? item.figures.total : item.figures.self;
    return before_ ? changeOf(costBefore(item.figures), cost) : cost;
}

Cost CallTreeRows::costBefore(const BottomUpRow& row) const {
    if (direction_ == Direction::TopDown)
        return before_->tree().shownTotal(row.node, before_->metricIndex());
    if (row.trails.empty()) {
        const FunctionCost* function = before_->costOf(row.function);
        return function ? function->shownSelf() : 0;
    }
    Cost sum = 0;
    for (const BottomUpRow::Trail& trail : row.trails)
        addOrUnknown(sum, before_->tree().shownSelf(trail.origin, before_->metricIndex()));
    return sum;
}

void CallTreeRows::sortChildren(Item& item) const {
    const auto sortBy = [&](bool ascending, const auto& keyOf) {
        // Beside their keys, since reaching into a million items for each comparison is slow.
        std::vector<std::pair<decltype(keyOf(item)), Item*>> keyed;
        keyed.reserve(item.children.size());
        for (Item* child : item.children)
            keyed.emplace_back(keyOf(*child), child);
        std::ranges::stable_sort(
            keyed, [&](const auto& a, const auto& b) { return ascending ? a.first < b.first : b.first < a.first; });
        std::ranges::transform(keyed, item.children.begin(), [](const auto& entry) { return entry.second; });
    };
    const bool ascending = sorting_.order == Qt::AscendingOrder;
    const Column* column = sortColumn() < 0 ? nullptr : &table_.columns[sortColumn()];
    if (column && column->figure)
        sortBy(ascending, [&](const Item& child) { return column->figure(child.number); });
    else if (column)
        sortBy(ascending, [&](const Item& child) { return column->name(child.number); });
    else if (direction_ == Direction::TopDown)
        sortBy(true, [&](const Item& child) { return slice_->order().rankOf(child.figures.node); });
    else
        sortBy(false, [&](const Item& child) {
            return std::pair(before_ ? sizeOfChange(sharedCost(child)) : child.figures.self, child.figures.total);
        });
    for (int row = 0; Item * child : item.children)
        child->row = row++;
}

void CallTreeRows::sort(Sorting sorting) {
    sorting_ = std::move(sorting);
    for (Item& item : items_)
        if (item.children.size() > 1)
            sortChildren(item);
}

CallTreeRows::Item* CallTreeRows::childWith(Item& item, FunctionId function) {
    for (Item* child : childrenOf(item))
        if (child->figures.function == function)
            return child;
    return nullptr;
}

std::string CallTreeRows::nameOf(const Item& item) const {
    return labelOf(*slice_, item.figures.function) +
           (item.level == kMostLevels && item.figures.hasCallers ? " … goes on in the Tree" : "");
}

} // namespace capview
