#include "views/tree/tree_layout.h"

#include <algorithm>

namespace capview {

void TreeLayout::rebuild(const CallTree& tree, const TreeOrder& order, const std::vector<std::uint8_t>& expanded,
                         const std::vector<std::uint8_t>& pruned) {
    // The columns keep their memory, so that expanding one box of millions allocates nothing.
    for (std::vector<Box>& boxes : columns_)
        boxes.clear();
    rows_.assign(tree.size(), kNoRow);
    rowCount_ = columnCount_ = 0;
    std::vector<NodeId> chain;
    for (NodeId rank = 0; rank < tree.size();) {
        const NodeId node = order.nodeAt(rank);
        if (!pruned.empty() && pruned[node]) {
            rank += tree.end[node] - node;
            continue;
        }
        if (!chain.empty() && tree.parent[node] != chain.back())
            place(chain, tree.depth[chain.front()]);
        chain.push_back(node);
        rank += expanded[node] ? 1 : tree.end[node] - node;
    }
    place(chain, tree.depth[chain.front()]);
}

void TreeLayout::place(std::vector<NodeId>& chain, std::uint32_t firstColumn) {
    columnCount_ = std::max<std::uint32_t>(columnCount_, firstColumn + chain.size());
    if (columns_.size() < columnCount_)
        columns_.resize(columnCount_);
    const std::span columns = std::span(columns_).subspan(firstColumn, chain.size());
    std::uint32_t row = 0;
    for (const std::vector<Box>& boxes : columns)
        row = boxes.empty() ? row : std::max(row, boxes.back().row + 1);
    for (std::size_t index = 0; index < chain.size(); ++index) {
        columns[index].push_back({chain[index], row});
        rows_[chain[index]] = row;
    }
    rowCount_ = std::max(rowCount_, row + 1);
    chain.clear();
}

std::span<const TreeLayout::Box> TreeLayout::columnFrom(std::uint32_t index, std::uint32_t row) const {
    const std::vector<Box>& boxes = columns_[index];
    return {std::ranges::lower_bound(boxes, row, {}, &Box::row), boxes.end()};
}

NodeId TreeLayout::nodeAt(std::uint32_t index, std::uint32_t row) const {
    if (index >= columnCount_)
        return kNoNode;
    const std::span<const Box> boxes = columnFrom(index, row);
    return !boxes.empty() && boxes.front().row == row ? boxes.front().node : kNoNode;
}

} // namespace capview
