#include "views/tree/tree_layout.h"

#include "model/base/latest_job.h"
#include "model/base/parallel.h"
#include "model/base/prefetch.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

using Role = BoxSharing::Role;

/// A name, a line of figures, and the space around them.
constexpr std::uint32_t kCompactRows = 3;
/// The processor does not foresee writes to so many columns at once.
constexpr std::size_t kBoxesAhead = 16;

} // namespace

TreeLayout::TreeLayout(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags,
                       std::span<const NodeId> pruned, const std::shared_ptr<Spare>& spare)
    : tree_(&scene.slice->tree()), order_(&scene.slice->order()), rowsPerCell_(scene.isClassic ? 1 : kCompactRows) {
    const std::shared_ptr<Placed> placed(new Placed{{scene, warm, flags, pruned}, {}, {}}, [spare](Placed* gone) {
        spare->swap(gone->columns);
        runOffGuiThread([gone] { delete gone; });
    });
    placed_ = placed;
    spare->swap(placed->columns);
    place(*placed, flags, spare->rowOfChain);
    setWidths(std::vector<double>(columnCount_, 1));
}

void TreeLayout::place(Placed& placed, const Expansion::Flags& flags, Zeroed<std::uint32_t>& rowOfChain) {
    const CallTree& tree = *tree_;
    const TreeOrder& order = *order_;
    auto& [roles, columns, collapsed] = placed;
    for (std::vector<Box>& boxes : columns)
        boxes.clear();

    // A chain's row is known only at its end, so its boxes hold its number until all are placed. That needs no branch
    // at the end of a chain, which the processor could not foresee.
    struct Lowest {
        std::uint32_t chain = 0, rows = 0;
    };
    std::vector<Lowest> lowest; // By column.
    if (rowOfChain.size() < tree.size() + 2)
        rowOfChain = Zeroed<std::uint32_t>(tree.size() + 2);
    rowOfChain[1] = 0;
    std::vector<std::uint32_t> columnAtDepth(1);
    std::uint32_t chain = 0, nextColumn = ~0U;
    for (NodeId rank = 0, size = tree.size(); rank < size; stopIfCancelled(++rank)) {
        const NodeId node = order.nodeAt(rank);
        const Role role = roles.roleOf(node);
        const bool isOpen =
            role == Role::InRun || (flags[node] & Expansion::Expanded && role != Role::Hidden && role != Role::ForCold);
        if (!isOpen) [[unlikely]] {
            if (role != Role::Hidden && !tree.isLeaf(node))
                collapsed.push_back(rank);
            rank += tree.end[node] - node - 1;
        }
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
            columns.resize(std::max(columns.size(), lowest.size()));
        }
        chain += column != std::exchange(nextColumn, column + 1);
        const Lowest above = std::exchange(lowest[column], {chain, role == Role::Own ? rowsPerCell_ : rowsOf(node)});
        rowOfChain[chain] = std::max(rowOfChain[chain], rowOfChain[above.chain] + above.rows);
        rowOfChain[chain + 1] = 0;
        columns[column].push_back({node, chain});
        prefetch(&columns[column].back() + kBoxesAhead);
    }
    columnCount_ = lowest.size();
    rowCount_ = 0;
    for (const Lowest& last : lowest)
        rowCount_ = std::max(rowCount_, rowOfChain[last.chain] + last.rows);
    forEachColumn([&](std::size_t column) {
        for (Box& box : placed.columns[column])
            box.row = rowOfChain[box.row];
    });
}

void TreeLayout::forEachColumn(const std::function<void(std::size_t)>& work) const {
    constexpr std::uint32_t kFewRows = 20'000;
    if (rowCount_ > kFewRows)
        return parallelFor(columnCount_, work);
    for (std::size_t index = 0; index < columnCount_; ++index)
        work(index);
}

void TreeLayout::setWidths(std::span<const double> widths) {
    edges_.assign(1, 0);
    std::partial_sum(widths.begin(), widths.end(), std::back_inserter(edges_));
}

inline std::uint32_t TreeLayout::rowsOf(NodeId node) const {
    const Role role = sharing().roleOf(node);
    if (role == Role::Own)
        return rowsPerCell_;
    return rowsPerCell_ - 1 + (role == Role::ForCold ? 0 : sharing().runOf(node)->lineCount());
}

const TreeLayout::Box* TreeLayout::boxOf(NodeId node) const {
    if (node >= tree_->size() || sharing().roleOf(node) == Role::ForCold)
        return nullptr;
    if (const BoxSharing::Run* run = sharing().runOf(node))
        node = run->calls.back();
    const std::uint32_t index = columnOf(node);
    if (index >= columnCount_)
        return nullptr;
    const std::span boxes = column(index);
    const auto box = std::ranges::lower_bound(boxes, order_->rankOf(node), {},
                                              [this](const Box& each) { return order_->rankOf(each.node); });
    return box != boxes.end() && box->node == node ? &*box : nullptr;
}

bool TreeLayout::isCollapsed(NodeId node) const {
    return std::ranges::binary_search(placed_->collapsed, order_->rankOf(node));
}

bool TreeLayout::isNamed(NodeId node) const {
    if (!isVisible(node))
        return false;
    const BoxSharing::Run* run = sharing().runOf(node);
    return !run || run->leftOut() == 0 || run->lineOf(node) != 1;
}

NodeId TreeLayout::shownFor(NodeId node) const {
    while (!isVisible(node))
        node = tree_->parent[node];
    return node;
}

std::uint32_t TreeLayout::columnOf(NodeId node) const {
    std::uint32_t column = tree_->depth[node];
    for (const BoxSharing::Run& run : sharing().runs())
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
    const double reach = rowsPerCell_ - 1 + (sharing().runs().empty() ? 0 : BoxSharing::kMostLines);
    return CellSpan::within(cells.top() * rowsPerCell_ - reach, cells.bottom() * rowsPerCell_, rowCount_);
}

std::span<const TreeLayout::Box> TreeLayout::columnFrom(std::uint32_t index, std::uint32_t row) const {
    const std::vector<Box>& boxes = placed_->columns[index];
    return {std::ranges::lower_bound(boxes, row, {}, &Box::row), boxes.end()};
}

} // namespace capview
