#include "views/tree/tree_layout.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

using Role = BoxSharing::Role;

/// A name, a line of figures, and the space around them.
constexpr std::uint32_t kCompactRows = 3;

} // namespace

void TreeLayout::rebuild(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags,
                         const std::vector<std::uint8_t>& pruned) {
    const CallTree& tree = *(tree_ = &scene.slice->tree());
    const TreeOrder& order = scene.slice->order();
    sharing_.rebuild(scene, warm, flags, pruned);
    rowsPerCell_ = scene.isClassic ? 1 : kCompactRows;
    // The columns keep their memory, so that expanding one box of millions allocates nothing.
    for (std::vector<Box>& boxes : columns_)
        boxes.clear();
    rows_.assign(tree.size(), kNoRow);
    freeRows_.clear();

    std::vector<NodeId> chain;
    std::vector<std::uint32_t> columnAtDepth(1);
    std::uint32_t firstColumn = 0;
    for (NodeId rank = 0; rank < tree.size();) {
        const NodeId node = order.nodeAt(rank);
        const Role role = sharing_.roleOf(node);
        const bool isOpen =
            role == Role::InRun || (flags[node] & Expansion::Expanded && role != Role::Hidden && role != Role::ForCold);
        rank += isOpen ? 1 : tree.end[node] - node;
        if (role == Role::Hidden)
            continue;
        const std::uint32_t depth = tree.depth[node], column = columnAtDepth[depth];
        if (depth + 1 == columnAtDepth.size())
            columnAtDepth.emplace_back();
        columnAtDepth[depth + 1] = column + (role != Role::InRun);
        if (role == Role::InRun)
            continue;
        if (column != firstColumn + chain.size())
            place(chain, std::exchange(firstColumn, column));
        chain.push_back(node);
    }
    place(chain, firstColumn);

    for (const BoxSharing::Run& run : sharing_.runs())
        for (const NodeId call : run.calls)
            rows_[call] = rows_[run.calls.back()];
    for (const auto& [first, cold] : sharing_.cold())
        rows_[first] = kNoRow;
    columnCount_ = freeRows_.size();
    rowCount_ = std::ranges::max(freeRows_);
    setWidths(std::vector<double>(columnCount_, 1));
}

void TreeLayout::setWidths(std::span<const double> widths) {
    edges_.assign(1, 0);
    std::partial_sum(widths.begin(), widths.end(), std::back_inserter(edges_));
}

inline std::uint32_t TreeLayout::rowsOf(NodeId node) const {
    const Role role = sharing_.roleOf(node);
    if (role == Role::Own)
        return rowsPerCell_;
    return rowsPerCell_ - 1 + (role == Role::ForCold ? 0 : sharing_.runOf(node)->lineCount());
}

void TreeLayout::place(std::vector<NodeId>& chain, std::uint32_t firstColumn) {
    if (const std::size_t count = firstColumn + chain.size(); freeRows_.size() < count) {
        freeRows_.resize(count);
        columns_.resize(std::max(columns_.size(), count));
    }
    const std::span free = std::span(freeRows_).subspan(firstColumn, chain.size());
    const std::uint32_t row = std::ranges::max(free);
    for (std::size_t index = 0; index < chain.size(); ++index) {
        columns_[firstColumn + index].push_back({chain[index], row});
        rows_[chain[index]] = row;
        free[index] = row + rowsOf(chain[index]);
    }
    chain.clear();
}

std::uint32_t TreeLayout::columnOf(NodeId node) const {
    std::uint32_t column = tree_->depth[node];
    for (const BoxSharing::Run& run : sharing_.runs())
        if (tree_->contains(run.calls.front(), node))
            column -= std::min(tree_->depth[node], tree_->depth[run.calls.back()]) - tree_->depth[run.calls.front()];
    return column;
}

QRectF TreeLayout::cellsOf(std::uint32_t column, Box box) const {
    return {edges_[column], box.row * rowHeight(), edges_[column + 1] - edges_[column], rowsOf(box.node) * rowHeight()};
}

CellSpan TreeLayout::columnsIn(const QRectF& cells) const {
    const auto columnAt = [this](double x) { return std::ranges::upper_bound(edges_, x) - edges_.begin() - 1; };
    return CellSpan::within(static_cast<double>(columnAt(cells.left())), static_cast<double>(columnAt(cells.right())),
                            columnCount_);
}

CellSpan TreeLayout::rowsIn(const QRectF& cells) const {
    const double reach = rowsPerCell_ - 1 + (sharing_.runs().empty() ? 0 : BoxSharing::kMostLines);
    return CellSpan::within(cells.top() * rowsPerCell_ - reach, cells.bottom() * rowsPerCell_, rowCount_);
}

std::span<const TreeLayout::Box> TreeLayout::columnFrom(std::uint32_t index, std::uint32_t row) const {
    const std::vector<Box>& boxes = columns_[index];
    return {std::ranges::lower_bound(boxes, row, {}, &Box::row), boxes.end()};
}

} // namespace capview
