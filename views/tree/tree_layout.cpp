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
                         std::span<const NodeId> pruned) {
    const CallTree& tree = *(tree_ = &scene.slice->tree());
    const TreeOrder& order = *(order_ = &scene.slice->order());
    sharing_.rebuild(scene, warm, flags, pruned);
    rowsPerCell_ = scene.isClassic ? 1 : kCompactRows;
    // The columns keep their memory, so that expanding one box of millions allocates nothing.
    for (std::vector<Box>& boxes : columns_)
        boxes.clear();

    // A chain's row is known only at its end, so its boxes hold its number until all are placed. That needs no branch
    // at the end of a chain, which the processor could not foresee.
    struct Lowest {
        std::uint32_t chain = 0, rows = 0;
    };
    std::vector<Lowest> lowest; // By column.
    Zeroed<std::uint32_t> rowOfChain(tree.size() + 1);
    std::vector<std::uint32_t> columnAtDepth(1);
    std::uint32_t chain = 0, nextColumn = ~0U;
    for (NodeId rank = 0, size = tree.size(); rank < size;) {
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
        if (column == lowest.size()) {
            lowest.emplace_back();
            columns_.resize(std::max(columns_.size(), lowest.size()));
        }
        chain += column != std::exchange(nextColumn, column + 1);
        const Lowest above = std::exchange(lowest[column], {chain, rowsOf(node)});
        rowOfChain[chain] = std::max(rowOfChain[chain], rowOfChain[above.chain] + above.rows);
        columns_[column].push_back({node, chain});
    }
    for (std::vector<Box>& boxes : columns_)
        for (Box& box : boxes)
            box.row = rowOfChain[box.row];

    columnCount_ = lowest.size();
    rowCount_ = 0;
    for (const Lowest& last : lowest)
        rowCount_ = std::max(rowCount_, rowOfChain[last.chain] + last.rows);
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

const TreeLayout::Box* TreeLayout::boxOf(NodeId node) const {
    if (node >= tree_->size() || sharing_.roleOf(node) == Role::ForCold)
        return nullptr;
    if (const BoxSharing::Run* run = sharing_.runOf(node))
        node = run->calls.back();
    const std::uint32_t index = columnOf(node);
    if (index >= columnCount_)
        return nullptr;
    const std::span boxes = column(index);
    const auto box = std::ranges::lower_bound(boxes, order_->rankOf(node), {},
                                              [this](const Box& each) { return order_->rankOf(each.node); });
    return box != boxes.end() && box->node == node ? &*box : nullptr;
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
