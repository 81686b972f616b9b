#pragma once

#include "model/tables/call_tree_rows.h"

#include <QAbstractItemModel>

namespace capview {

/// Shows the rows of an outline in a tree view.
class CallTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using Direction = CallTreeRows::Direction;
    static constexpr int kMostLevels = CallTreeRows::kMostLevels;
    /// Siblings past this many stand in closed groups of this size, since Qt's tree view lays out every open row at
    /// once.
    static constexpr int kGroupSize = 50'000;

    explicit CallTreeModel(QObject* parent = nullptr);

    /// The slice may be null. Its tree and list should already be worked out, since that can take long.
    /// With `before`, the two are the sides of a comparison, and the last column is the change.
    void setSlice(SharedSlice slice, Direction direction = Direction::TopDown, SharedSlice before = {});
    /// The same with rows that were made elsewhere.
    void setRows(std::shared_ptr<CallTreeRows> rows);
    const SharedSlice& slice() const { return rows_->slice(); }
    const CallTreeRows::Sorting& sorting() const { return rows_->sorting(); }
    /// -1 for the first order.
    int sortColumn() const { return rows_->sortColumn(); }
    CallTreeRows::Sorting sortingBy(int column, Qt::SortOrder order) const;
    /// The node's own row or the last on the way to it top-down, and its function's top row bottom-up.
    QModelIndex indexOf(NodeId node) const;

    /// A group follows the siblings that are in none. It has no function and no figures.
    static bool isGroup(const QModelIndex& index) { return index.row() >= kGroupSize; }
    /// Invalid if there is none.
    QModelIndex childWith(const QModelIndex& parent, FunctionId function) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role = Qt::DisplayRole) const override;
    /// Column -1 brings back the first order: the tree's own top-down, and by self cost bottom-up.
    void sort(int column, Qt::SortOrder order = Qt::AscendingOrder) override;

private:
    using Item = CallTreeRows::Item;

    /// For a group, the item whose children it holds.
    Item& itemAt(const QModelIndex& index) const;
    QModelIndex indexOfItem(const Item& item, int column = 0) const;
    /// The place, among all its siblings, of the first row below `parent`.
    static int firstRowIn(const QModelIndex& parent);
    QVariant groupData(const QModelIndex& group, int role) const;

    std::shared_ptr<CallTreeRows> rows_;
    Table headings_; ///< While there is nothing to show, they stay as they were.
};

} // namespace capview
