#pragma once

#include "model/analysis/bottom_up.h"
#include "model/tables/item_data.h"

#include <QAbstractItemModel>

#include <deque>

namespace capview {

/// A slice's calls as an outline. Rows are worked out only when their parent is opened.
class CallTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    /// Top-down, the one top row is the program. Bottom-up, the top rows are the functions, with callers below them.
    enum class Direction { TopDown, BottomUp };

    /// Rows end at this level, since Qt's tree view recurses once for each.
    static constexpr int kMostLevels = 500;

    explicit CallTreeModel(QObject* parent = nullptr);

    /// The slice may be null. Its tree and list should already be worked out, since that can take long.
    /// With `before`, the two are the sides of a comparison, and the last column is the change.
    void setSlice(SharedSlice slice, Direction direction = Direction::TopDown, SharedSlice before = {});
    const SharedSlice& slice() const { return slice_; }
    Direction direction() const { return direction_; }
    /// -1 for the first order.
    int sortColumn() const { return sortColumn_; }
    /// The node's own row or the last on the way to it top-down, and its function's top row bottom-up.
    QModelIndex indexOf(NodeId node) const;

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
    struct Item {
        BottomUpRow figures; ///< Top-down, `hasCallers` stands for callees.
        Item* parent = nullptr;
        int level = 0, row = 0;
        std::size_t number = 0;      ///< Its row in the table, and its place in `items_`.
        std::vector<Item*> children; ///< Empty until it is opened.
    };

    Item& itemAt(const QModelIndex& index) const;
    const std::vector<Item*>& childrenOf(Item& item) const;
    std::vector<BottomUpRow> rowsBelow(const Item& item) const;
    void sortChildren(Item& item) const;
    Table described() const;
    std::string nameOf(const Item& item) const;
    Cost sharedCost(const Item& item) const;
    Cost costBefore(const BottomUpRow& row) const;

    SharedSlice slice_, before_;
    Direction direction_ = Direction::TopDown;
    int sortColumn_ = -1;
    Qt::SortOrder sortOrder_ = Qt::DescendingOrder;
    /// The first is the unseen parent of the top rows.
    mutable std::deque<Item> items_{1};
    Table table_;
};

} // namespace capview
