// Choosing and drawing the rows of a tree.

#include "model/tables/reports/parts.h"

#include <algorithm>
#include <queue>

namespace capview::reports {
namespace {

/// Past this level, a number gives the depth.
constexpr std::uint32_t kDeepestDrawn = 32;

} // namespace

std::vector<bool> chosenNodes(const CallTree& tree, const CostColumns& weights, Cost whole, const RowChoice& choice) {
    const bool takesAll = choice.top >= tree.size() && choice.minPercent == 0 && !choice.cumulative;
    std::vector<bool> chosen(tree.size(), takesAll);
    const auto lighter = [&](NodeId a, NodeId b) {
        return std::pair(weights.total[a], b) < std::pair(weights.total[b], a);
    };
    std::priority_queue<NodeId, std::vector<NodeId>, decltype(lighter)> next(lighter);
    next.push(kRoot);
    Cost listed = 0;
    for (std::size_t count = 0; !takesAll && !next.empty() && count <= choice.top; ++count) {
        const NodeId node = next.top();
        next.pop();
        chosen[node] = true;
        addTo(listed, weights.self[node]);
        if (choice.cumulative && shareOf(listed, whole).value_or(0) >= *choice.cumulative)
            break;
        for (const NodeId child : tree.children(node))
            if (std::abs(shareOf(weights.total[child], whole).value_or(0)) >= choice.minPercent)
                next.push(child);
    }
    return chosen;
}

std::vector<TreeRow> inPreOrder(const TreeOrder& order, const std::vector<bool>& chosen, const NodeOrder& before) {
    const CallTree& tree = order.tree();
    std::vector<TreeRow> rows, pending{{kRoot}};
    std::vector<NodeId> children;
    while (!pending.empty()) {
        const TreeRow row = rows.emplace_back(pending.back());
        pending.pop_back();
        children.clear();
        for (const NodeId child : order.children(row.node))
            if (chosen[child])
                children.push_back(child);
        if (before && children.size() > 1)
            std::ranges::stable_sort(children, before);
        const std::uint32_t bit = tree.depth[row.node] < kDeepestDrawn ? 1U << tree.depth[row.node] : 0;
        for (auto child = children.rbegin(); child != children.rend(); ++child)
            pending.push_back({*child, row.continuing | (child == children.rbegin() ? 0 : bit)});
    }
    return rows;
}

std::string branchedName(const Slice& slice, TreeRow row, std::size_t room) {
    const std::uint32_t depth = slice.tree().depth[row.node], drawn = std::min(depth, kDeepestDrawn);
    std::string text;
    for (std::uint32_t level = 0; level < drawn; ++level) {
        const bool continues = row.continuing >> level & 1;
        text += level + 1 == depth ? (continues ? "├ " : "└ ") : (continues ? "│ " : "  ");
    }
    if (depth > drawn)
        text.append("[").append(std::to_string(depth)).append("] ");
    text += fitted(slice.nameOf(row.node), room - std::min<std::size_t>(room, 2 * drawn));
    return slice.tree().marks[row.node] & Incomplete ? text + " (had not returned)" : text;
}

} // namespace capview::reports
