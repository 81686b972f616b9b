#include "model/tables/call_tree_model.h"

#include "model/compare/comparison.h"
#include "model/query/lookup.h"
#include "model/text/names.h"
#include "model/text/units.h"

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

QVariant alignmentOf(int column) {
    return QVariant::fromValue((column == CallTreeModel::Name ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

} // namespace

void CallTreeModel::setSlice(SharedSlice slice, Direction direction, SharedSlice before) {
    beginResetModel();
    before_ = std::move(before);
    slice_ = std::move(slice);
    direction_ = direction;
    items_.assign(1, {{.hasCallers = slice_ && (direction == Direction::TopDown || !slice_->functions().empty() ||
                                                (before_ && !before_->functions().empty()))}});
    endResetModel();
}

bool CallTreeModel::isFilled(Column column) const {
    if (column == Calls)
        return slice_ && slice_->hasCalls();
    return column != Total || !slice_ || direction_ == Direction::TopDown || slice_->profile().shape != Shape::Flat;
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
    for (const NodeId child : slice_->tree().children(item.figures.node))
        rows.push_back(rowOf(*slice_, child));
    return rows;
}

const std::vector<CallTreeModel::Item*>& CallTreeModel::childrenOf(Item& item) const {
    if (item.figures.hasCallers && item.level < kMostLevels && item.children.empty()) {
        for (BottomUpRow& row : rowsBelow(item))
            item.children.push_back(&items_.emplace_back(Item{std::move(row), &item, item.level + 1}));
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
    if (sortColumn_ == Name)
        sortBy(ascending,
               [&](const Item& child) { return withoutReturnType(slice_->nameOfFunction(child.figures.function)); });
    else if (sortColumn_ > Name)
        sortBy(ascending, [&](const Item& child) {
            return std::array{child.figures.calls, child.figures.self, child.figures.total,
                              sharedCost(child)}[sortColumn_ - Calls];
        });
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
    sortColumn_ = column < ColumnCount ? column : -1;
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
    return createIndex(item->row, Name, item);
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, childrenOf(itemAt(parent))[row]) : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& index) const {
    const Item* parent = itemAt(index).parent;
    return parent && parent->parent ? createIndex(parent->row, Name, parent) : QModelIndex();
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > Name ? 0 : static_cast<int>(childrenOf(itemAt(parent)).size());
}

int CallTreeModel::columnCount(const QModelIndex&) const {
    return ColumnCount;
}

bool CallTreeModel::hasChildren(const QModelIndex& parent) const {
    return parent.column() <= Name && itemAt(parent).figures.hasCallers && itemAt(parent).level < kMostLevels;
}

QString CallTreeModel::nameOf(const Item& item) const {
    return QString::fromStdString(labelOf(*slice_, item.figures.function)) +
           (item.level == kMostLevels && item.figures.hasCallers ? " … goes on in the Tree" : "");
}

QString CallTreeModel::textOf(const Item& item, int column) const {
    switch (column) {
    case Name:
        return nameOf(item);
    case Calls:
        return QString::fromStdString(formatCount(item.figures.calls));
    case ShareColumn:
        return QString::fromStdString(before_ ? formatChange(sharedCost(item), slice_->metric())
                                              : formatShare(slice_->share(sharedCost(item))));
    default:
        return QString::fromStdString(
            formatCost(column == Self ? item.figures.self : item.figures.total, slice_->metric()));
    }
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Item& item = itemAt(index);
    switch (role) {
    case Qt::DisplayRole:
        return textOf(item, index.column());
    case Qt::ToolTipRole:
        // Marked as rich text, so that Qt never has to guess whether a name is markup.
        return index.column() == Name ? "<p>" + nameOf(item).toHtmlEscaped() + "</p>" : QVariant();
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case FunctionRole:
        return item.figures.function;
    case NodeRole:
        return item.figures.node;
    case ShareRole:
        if (const Share share = (before_ ? before_ : slice_)->share(sharedCost(item)))
            return *share;
        return {};
    default:
        return {};
    }
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    const QString shared = direction_ == Direction::TopDown ? "Total" : "Self";
    if (role == Qt::DisplayRole && section == ShareColumn)
        return shared + (before_ ? " change" : " %");
    if (role == Qt::DisplayRole)
        return QString(std::array{"Function", "Calls", "Self", "Total"}[section]) +
               (before_ && section != Name ? " after" : "");
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

} // namespace capview
