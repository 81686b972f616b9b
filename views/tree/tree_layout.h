#pragma once

#include "views/tree/box_sharing.h"
#include "views/tree/tree_camera.h"

#include <functional>
#include <mutex>

namespace capview {

/// Places the visible boxes of a tree in columns and rows. Callees stand in the next column, the first of them in
/// their caller's row, and each such chain of boxes takes the first row that is free in all its columns. So no lines
/// cross. Places and sizes are given in cells, a cell being the room of an ordinary box.
/// Copies share the boxes, which never change, and each has its own widths.
class TreeLayout {
public:
    struct Box {
        NodeId node; ///< Of a run, the last.
        std::uint32_t row;
    };

    using Columns = std::vector<std::vector<Box>>;
    /// The memory of the last layout to go, for the next. New memory costs as much time as the layout itself.
    class Spare {
    public:
        /// Only for the layout that is being made.
        Zeroed<std::uint32_t> rowOfChain;

        /// For any thread.
        void swap(Columns& columns) {
            const std::lock_guard lock(mutex_);
            columns_.swap(columns);
        }

    private:
        std::mutex mutex_;
        Columns columns_;
    };

    TreeLayout() = default;
    /// Every column is one cell wide. The work grows with the boxes that show, and hardly with the tree.
    TreeLayout(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags, std::span<const NodeId> pruned,
               const std::shared_ptr<Spare>& spare);
    void setWidths(std::span<const double> widths);

    const BoxSharing& sharing() const { return placed_->sharing; }
    QSizeF size() const { return {edges_.back(), rowCount_ * rowHeight()}; }
    std::uint32_t rowCount() const { return rowCount_; }
    std::uint32_t columnCount() const { return columnCount_; }
    /// A compact layout has a row for each line of text.
    double rowHeight() const { return 1.0 / rowsPerCell_; }

    bool isVisible(NodeId node) const { return boxOf(node); }
    /// For a visible node: whether its box hides callees.
    bool isCollapsed(NodeId node) const;
    /// Whether a box has its name.
    bool isNamed(NodeId node) const;
    /// The node itself or the nearest ancestor that shows.
    NodeId shownFor(NodeId node) const;
    /// These three are for a visible node.
    std::uint32_t rowOf(NodeId node) const { return boxOf(node)->row; }
    std::uint32_t columnOf(NodeId node) const;
    QRectF cellsOf(NodeId node) const { return cellsOf(columnOf(node), {node, rowOf(node)}); }
    QRectF cellsOf(std::uint32_t column, Box box) const;
    double leftOf(std::uint32_t column) const { return edges_[column]; }

    /// The columns, and the rows in which a box may start, that reach into an area.
    CellSpan columnsIn(const QRectF& cells) const;
    CellSpan rowsIn(const QRectF& cells) const;

    /// On all cores, if there are boxes enough to be worth a thread.
    void forEachColumn(const std::function<void(std::size_t)>& work) const;
    /// A column's boxes, from the top.
    std::span<const Box> column(std::uint32_t index) const { return placed_->columns[index]; }
    /// The same from `row` on.
    std::span<const Box> columnFrom(std::uint32_t index, std::uint32_t row) const;

private:
    struct Placed {
        BoxSharing sharing;
        Columns columns;
        std::vector<NodeId> collapsed; ///< Their ranks, rising.
    };

    void place(Placed& placed, const Expansion::Flags& flags, Zeroed<std::uint32_t>& rowOfChain);
    /// Null unless the node is visible.
    const Box* boxOf(NodeId node) const;
    std::uint32_t rowsOf(NodeId node) const;

    const CallTree* tree_ = nullptr;
    const TreeOrder* order_ = nullptr;
    std::shared_ptr<const Placed> placed_;
    std::vector<double> edges_;
    std::uint32_t rowCount_ = 0, columnCount_ = 0, rowsPerCell_ = 1;
};

} // namespace capview
