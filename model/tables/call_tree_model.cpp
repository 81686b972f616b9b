#include "model/tables/call_tree_model.h"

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

CallTreeModel::CallTreeModel(QObject* parent) : QAbstractItemModel(parent), table_(described()) {}

void CallTreeModel::setSlice(SharedSlice slice, Direction direction, SharedSlice before) {
    beginResetModel();
    before_ = std::move(before);
    slice_ = std::move(slice);
    direction_ = direction;
    items_.assign(1, {{.hasCallers = slice_ && (direction == Direction::TopDown || !slice_->functions().empty() ||
                                                (before_ && !before_->functions().empty()))}});
    const std::string sortKey = sortColumn_ < 0 ? "" : table_.columns[sortColumn_].key;
    // While there is nothing to show, the columns stay as they were.
    if (slice_) {
        table_ = described();
        sortColumn_ = table_.indexOf(sortKey);
    }
    endResetModel();
}

Table CallTreeModel::described() const {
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

CallTreeModel::Item& CallTreeModel::itemAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<Item*>(index.internalPointer()) : items_.front();
}

std::vector<BottomUpRow> CallTreeModel::rowsBelow(const Item& item) const {
    if (direction_ == Direction::BottomUp)
        return item.parent ? callersOf(*slice_, item.figures) : bottomUpRows(*slice_, before_.get());
    if (!item.parent)
        return {rowOf(*slice_, kRoot)};
    std::vector<BottomUpRow> rows;
    for (const NodeId child : slice_->order().children(item.figures.node))
        rows.push_back(rowOf(*slice_, child));
    return rows;
}

const std::vector<CallTreeModel::Item*>& CallTreeModel::childrenOf(Item& item) const {
    if (item.figures.hasCallers && item.level < kMostLevels && item.children.empty()) {
        for (BottomUpRow& row : rowsBelow(item))
            item.children.push_back(
                &items_.emplace_back(Item{std::move(row), &item, item.level + 1, 0, items_.size()}));
        sortChildren(item);
    }
    return item.children;
}

Cost CallTreeModel::sharedCost(const Item& item) const {
    const Cost cost = direction_ == Direction::TopDown ? item.figures.total : item.figures.self;
    return before_ ? changeOf(costBefore(item.figures), cost) : cost;
}

Cost CallTreeModel::costBefore(const BottomUpRow& row) const {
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

void CallTreeModel::sortChildren(Item& item) const {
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
    const bool ascending = sortOrder_ == Qt::AscendingOrder;
    const Column* column = sortColumn_ < 0 ? nullptr : &table_.columns[sortColumn_];
    if (column && column->figure)
        sortBy(ascending, [&](const Item& child) { return column->figure(child.number); });
    else if (column)
        sortBy(ascending, [&](const Item& child) { return column->name(child.number); });
    else if (direction_ == Direction::TopDown)
        sortBy(true, [](const Item& child) { return child.figures.node; });
    else
        sortBy(false, [&](const Item& child) {
            return std::pair(before_ ? sizeOfChange(sharedCost(child)) : child.figures.self, child.figures.total);
        });
    for (int row = 0; Item * child : item.children)
        child->row = row++;
}

void CallTreeModel::sort(int column, Qt::SortOrder order) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    sortColumn_ = column < columnCount() ? column : -1;
    sortOrder_ = order;
    for (Item& item : items_)
        if (item.children.size() > 1)
            sortChildren(item);
    for (const QModelIndex& old : persistentIndexList())
        changePersistentIndex(old, createIndex(itemAt(old).row, old.column(), old.internalPointer()));
    emit layoutChanged({}, VerticalSortHint);
}

QModelIndex CallTreeModel::indexOf(NodeId node) const {
    if (!slice_ || node >= slice_->tree().size())
        return {};
    const bool isTopDown = direction_ == Direction::TopDown;
    Item* item = &items_.front();
    for (const NodeId step : isTopDown ? slice_->tree().pathTo(node) : std::vector{node}) {
        if (item->level == kMostLevels)
            break;
        const std::vector<Item*>& children = childrenOf(*item);
        const auto found = std::ranges::find_if(children, [&](const Item* child) {
            return isTopDown ? child->figures.node == step : child->figures.function == slice_->tree().function[step];
        });
        if (found == children.end())
            return {};
        item = *found;
    }
    return createIndex(item->row, 0, item);
}

QModelIndex CallTreeModel::childWith(const QModelIndex& parent, FunctionId function) const {
    for (const Item* child : childrenOf(itemAt(parent)))
        if (child->figures.function == function)
            return index(child->row, 0, parent);
    return {};
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, childrenOf(itemAt(parent))[row]) : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& index) const {
    const Item* parent = itemAt(index).parent;
    return parent && parent->parent ? createIndex(parent->row, 0, parent) : QModelIndex();
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(childrenOf(itemAt(parent)).size());
}

int CallTreeModel::columnCount(const QModelIndex&) const {
    return static_cast<int>(table_.columns.size());
}

bool CallTreeModel::hasChildren(const QModelIndex& parent) const {
    return parent.column() <= 0 && itemAt(parent).figures.hasCallers && itemAt(parent).level < kMostLevels;
}

std::string CallTreeModel::nameOf(const Item& item) const {
    return labelOf(*slice_, item.figures.function) +
           (item.level == kMostLevels && item.figures.hasCallers ? " … goes on in the Tree" : "");
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Item& item = itemAt(index);
    if (role == NodeRole)
        return item.figures.node;
    // Marked as rich text, so that Qt never has to guess whether a name is markup.
    if (role == Qt::ToolTipRole && index.column() == 0)
        return "<p>" + QString::fromStdString(nameOf(item)).toHtmlEscaped() + "</p>";
    return cellData(table_, item.number, index.column(), role);
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return headingData(table_, section, orientation, role);
}

} // namespace capview
