#include "views/tree/tree_layout.h"

#include <algorithm>

namespace capview {

void TreeLayout::rebuild(const CallTree& tree, const std::vector<std::uint8_t>& expanded,
                         const std::vector<std::uint8_t>& pruned) {
    // The columns keep their memory, so that expanding one box of millions allocates nothing.
    for (std::vector<Box>& boxes : columns_)
        boxes.clear();
    rows_.assign(tree.size(), kNoRow);
    std::uint32_t row = 0, lastDepth = 0;
    columnCount_ = 0;
    for (NodeId node = kRoot; node < tree.size();) {
        if (!pruned.empty() && pruned[node]) {
            node = tree.end[node];
            continue;
        }
        const std::uint32_t depth = tree.depth[node];
        row += node != kRoot && depth <= lastDepth;
        lastDepth = depth;
        if (depth == columnCount_ && ++columnCount_ > columns_.size())
            columns_.emplace_back();
        columns_[depth].push_back({node, row});
        rows_[node] = row;
        node = expanded[node] ? node + 1 : tree.end[node];
    }
    rowCount_ = row + 1;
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
