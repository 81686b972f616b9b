#pragma once

#include "model/analysis/bottom_up.h"
#include "model/tables/item_data.h"

#include <deque>

namespace capview {

/// A slice's calls as an outline. Rows are worked out only when their parent is opened. One thread may make it and
/// hand it to another.
class CallTreeRows {
public:
    /// Top-down, the one top row is the program. Bottom-up, the top rows are the functions, with callers below them.
    enum class Direction { TopDown, BottomUp };

    /// Rows end at this level, since Qt's tree view recurses once for each.
    static constexpr int kMostLevels = 500;

    struct Item {
        BottomUpRow figures; ///< Top-down, `hasCallers` stands for callees.
        Item* parent = nullptr;
        int level = 0, row = 0;
        std::size_t number = 0;      ///< Its row in the table.
        std::vector<Item*> children; ///< Empty until it is opened.
    };
    /// By the key of a column. Any other key gives the first order: the tree's own top-down, and by self cost
    /// bottom-up.
    struct Sorting {
        std::string key;
        Qt::SortOrder order = Qt::DescendingOrder;
    };

    /// With `before`, the two slices are the sides of a comparison, and the last column is the change.
    CallTreeRows(SharedSlice slice, Direction direction, SharedSlice before, Sorting sorting);
    CallTreeRows(const CallTreeRows&) = delete;
    CallTreeRows& operator=(const CallTreeRows&) = delete;

    const SharedSlice& slice() const { return slice_; }
    Direction direction() const { return direction_; }
    const Table& table() const { return table_; }
    /// -1 for the first order.
    int sortColumn() const { return table_.indexOf(sorting_.key); }
    const Sorting& sorting() const { return sorting_; }
    void sort(Sorting sorting);

    /// The unseen parent of the top rows.
    Item& root() { return items_.front(); }
    const std::vector<Item*>& childrenOf(Item& item);
    /// Top-down, works out the rows below each call whose subtree has more than this many nodes, within reason.
    void workOutBelowLarge(NodeId nodes);
    /// Null if there is none.
    Item* childWith(Item& item, FunctionId function);
    std::string nameOf(const Item& item) const;

private:
    std::vector<BottomUpRow> rowsBelow(const Item& item) const;
    void sortChildren(Item& item) const;
    Table described() const;
    Cost sharedCost(const Item& item) const;
    Cost costBefore(const BottomUpRow& row) const;

    SharedSlice slice_, before_;
    Direction direction_;
    Sorting sorting_;
    std::deque<Item> items_{1};
    Table table_;
};

} // namespace capview
