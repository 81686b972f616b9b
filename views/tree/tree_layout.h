#pragma once

#include "model/query/tree_order.h"

namespace capview {

/// Places the visible boxes of a tree on a grid. The column is the depth, a parent shares its first child's row, and
/// each such chain of boxes takes the first row that is free in all its columns. So no lines cross.
class TreeLayout {
public:
    struct Box {
        NodeId node;
        std::uint32_t row;
    };
    static constexpr std::uint32_t kNoRow = ~0U;

    /// `expanded` and `pruned` are by node; `pruned` may be empty.
    void rebuild(const CallTree& tree, const TreeOrder& order, const std::vector<std::uint8_t>& expanded,
                 const std::vector<std::uint8_t>& pruned);

    std::uint32_t rowCount() const { return rowCount_; }
    std::uint32_t columnCount() const { return columnCount_; }
    bool isVisible(NodeId node) const { return node < rows_.size() && rows_[node] != kNoRow; }
    std::uint32_t rowOf(NodeId node) const { return rows_[node]; }

    /// A column's boxes, from the top.
    std::span<const Box> column(std::uint32_t index) const { return columns_[index]; }
    /// The same from `row` on.
    std::span<const Box> columnFrom(std::uint32_t index, std::uint32_t row) const;
    NodeId nodeAt(std::uint32_t index, std::uint32_t row) const;

private:
    /// Empties the chain.
    void place(std::vector<NodeId>& chain, std::uint32_t firstColumn);
    std::vector<std::vector<Box>> columns_;
    std::vector<std::uint32_t> rows_;
    std::uint32_t rowCount_ = 0, columnCount_ = 0;
};

} // namespace capview
