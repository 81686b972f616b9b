#pragma once

#include "views/tree/box_sharing.h"
#include "views/tree/tree_camera.h"

namespace capview {

/// Places the visible boxes of a tree in columns and rows. Callees stand in the next column, the first of them in
/// their caller's row, and each such chain of boxes takes the first row that is free in all its columns. So no lines
/// cross. Places and sizes are given in cells, a cell being the room of an ordinary box.
class TreeLayout {
public:
    struct Box {
        NodeId node; ///< Of a run, the last.
        std::uint32_t row;
    };

    /// Every column is one cell wide. The work grows with the boxes that show, and hardly with the tree.
    void rebuild(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags,
                 std::span<const NodeId> pruned);
    void setWidths(std::span<const double> widths);

    const BoxSharing& sharing() const { return sharing_; }
    QSizeF size() const { return {edges_.back(), rowCount_ * rowHeight()}; }
    std::uint32_t rowCount() const { return rowCount_; }
    std::uint32_t columnCount() const { return columnCount_; }
    /// A compact layout has a row for each line of text.
    double rowHeight() const { return 1.0 / rowsPerCell_; }

    bool isVisible(NodeId node) const { return boxOf(node); }
    /// These three are for a visible node.
    std::uint32_t rowOf(NodeId node) const { return boxOf(node)->row; }
    std::uint32_t columnOf(NodeId node) const;
    QRectF cellsOf(NodeId node) const { return cellsOf(columnOf(node), {node, rowOf(node)}); }
    QRectF cellsOf(std::uint32_t column, Box box) const;
    double leftOf(std::uint32_t column) const { return edges_[column]; }

    /// The columns, and the rows in which a box may start, that reach into an area.
    CellSpan columnsIn(const QRectF& cells) const;
    CellSpan rowsIn(const QRectF& cells) const;

    /// A column's boxes, from the top.
    std::span<const Box> column(std::uint32_t index) const { return columns_[index]; }
    /// The same from `row` on.
    std::span<const Box> columnFrom(std::uint32_t index, std::uint32_t row) const;

private:
    /// Null unless the node is visible.
    const Box* boxOf(NodeId node) const;
    std::uint32_t rowsOf(NodeId node) const;

    const CallTree* tree_ = nullptr;
    const TreeOrder* order_ = nullptr;
    BoxSharing sharing_;
    std::vector<std::vector<Box>> columns_;
    std::vector<double> edges_;
    std::uint32_t rowCount_ = 0, columnCount_ = 0, rowsPerCell_ = 1;
};

} // namespace capview
