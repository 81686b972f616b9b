#include "model/tables/call_tree_model.h"

#include "model/base/counts.h"
#include "model/base/latest_job.h"

#include <algorithm>

namespace capview {

CallTreeModel::CallTreeModel(QObject* parent)
    : QAbstractItemModel(parent),
      rows_(std::make_shared<CallTreeRows>(nullptr, Direction::TopDown, nullptr, CallTreeRows::Sorting())),
      headings_(rows_->table()) {}

void CallTreeModel::setSlice(SharedSlice slice, Direction direction, SharedSlice before) {
    setRows(makeLarge<CallTreeRows>(std::move(slice), direction, std::move(before), sorting()));
}

void CallTreeModel::setRows(std::shared_ptr<CallTreeRows> rows) {
    beginResetModel();
    rows_ = std::move(rows);
    if (slice())
        headings_ = rows_->table();
    endResetModel();
}

CallTreeModel::Item& CallTreeModel::itemAt(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<Item*>(index.internalPointer()) : rows_->root();
}

QModelIndex CallTreeModel::indexOfItem(const Item& item, int column) const {
    return item.parent ? createIndex(item.row % kGroupSize, column, &item) : QModelIndex();
}

int CallTreeModel::firstRowIn(const QModelIndex& parent) {
    return isGroup(parent) ? (parent.row() - kGroupSize + 1) * kGroupSize : 0;
}

CallTreeRows::Sorting CallTreeModel::sortingBy(int column, Qt::SortOrder order) const {
    return {column >= 0 && column < columnCount() ? headings_.columns[column].key : "", order};
}

void CallTreeModel::sort(int column, Qt::SortOrder order) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    rows_->sort(sortingBy(column, order));
    for (const QModelIndex& old : persistentIndexList())
        if (!isGroup(old))
            changePersistentIndex(old, indexOfItem(itemAt(old), old.column()));
    emit layoutChanged({}, VerticalSortHint);
}

QModelIndex CallTreeModel::indexOf(NodeId node) const {
    if (!slice() || node >= slice()->tree().size())
        return {};
    const bool isTopDown = rows_->direction() == Direction::TopDown;
    Item* item = &rows_->root();
    for (const NodeId step : isTopDown ? slice()->tree().pathTo(node) : std::vector{node}) {
        if (item->level == kMostLevels)
            break;
        const std::vector<Item*>& children = rows_->childrenOf(*item);
        const auto found = std::ranges::find_if(children, [&](const Item* child) {
            return isTopDown ? child->figures.node == step : child->figures.function == slice()->tree().function[step];
        });
        if (found == children.end())
            return {};
        item = *found;
    }
    return indexOfItem(*item);
}

QModelIndex CallTreeModel::childWith(const QModelIndex& parent, FunctionId function) const {
    const Item* child = rows_->childWith(itemAt(parent), function);
    return child ? indexOfItem(*child) : QModelIndex();
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent))
        return {};
    Item& item = itemAt(parent);
    return createIndex(row, column, row >= kGroupSize ? &item : rows_->childrenOf(item)[firstRowIn(parent) + row]);
}

QModelIndex CallTreeModel::parent(const QModelIndex& index) const {
    const Item& item = itemAt(index);
    if (isGroup(index) || !item.parent)
        return indexOfItem(item);
    return item.row < kGroupSize ? indexOfItem(*item.parent)
                                 : createIndex(kGroupSize + item.row / kGroupSize - 1, 0, item.parent);
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    if (parent.column() > 0)
        return 0;
    const int rows = static_cast<int>(rows_->childrenOf(itemAt(parent)).size()) - firstRowIn(parent);
    return std::min(rows, kGroupSize) + (isGroup(parent) ? 0 : (rows - 1) / kGroupSize);
}

int CallTreeModel::columnCount(const QModelIndex&) const {
    return static_cast<int>(headings_.columns.size());
}

bool CallTreeModel::hasChildren(const QModelIndex& parent) const {
    return parent.column() <= 0 && itemAt(parent).figures.hasCallers && itemAt(parent).level < kMostLevels;
}

QVariant CallTreeModel::groupData(const QModelIndex& group, int role) const {
    if (role == NodeRole)
        return kNoNode;
    if (role != Qt::DisplayRole || group.column() > 0)
        return {};
    const int first = firstRowIn(group);
    return QString::fromStdString("Rows " + formatCount(first + 1) + " to " + formatCount(first + rowCount(group)));
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (isGroup(index))
        return groupData(index, role);
    const Item& item = itemAt(index);
    if (role == NodeRole)
        return item.figures.node;
    // Marked as rich text, so that Qt never has to guess whether a name is markup.
    if (role == Qt::ToolTipRole && index.column() == 0)
        return "<p>" + QString::fromStdString(rows_->nameOf(item)).toHtmlEscaped() + "</p>";
    return cellData(rows_->table(), item.number, index.column(), role);
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return headingData(headings_, section, orientation, role);
}

} // namespace capview
