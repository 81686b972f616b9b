#include "views/flame/flame_layout.h"

#include <algorithm>

namespace capview {
namespace {

constexpr double kNarrowest = 1.5;

double widthOf(std::span<const Cost> widths, NodeId node) {
    return static_cast<double>(std::max<Cost>(widths[node], 0));
}

} // namespace

std::vector<FlameBox> flameBoxes(const TreeOrder& order, std::span<const Cost> widths, const FlameWindow& window) {
    struct Level {
        NodeId end; ///< A rank.
        double next, limit;
    };
    const double scale = window.pixels / (window.to - window.from);
    std::vector<FlameBox> boxes;
    const auto add = [&](NodeId node, std::uint32_t depth, double from, double to) {
        const double left = std::max(0.0, (from - window.from) * scale);
        const double right = std::min(window.pixels, (to - window.from) * scale);
        if (depth >= window.firstDepth && right > left)
            boxes.push_back({node, depth, left, right});
    };

    const auto widthAt = [&](NodeId rank) { return widthOf(widths, order.nodeAt(rank)); };
    std::vector<Level> open{{order.rankAfter(0), 0, widthAt(0)}};
    for (NodeId rank = 0; !open.empty();) {
        Level& level = open.back();
        const auto depth = static_cast<std::uint32_t>(open.size() - 1);
        double from = level.next;
        for (; rank != level.end && from < window.to && widthAt(rank) * scale < kNarrowest;
             rank = order.rankAfter(rank))
            from += widthAt(rank);
        add(kNoNode, depth, level.next, std::min(from, level.limit));
        if (rank == level.end || from >= window.to) {
            rank = level.end;
            open.pop_back();
            continue;
        }
        // Rounding lets children add up to a little more than their parent.
        const double to = level.next = std::min(from + widthAt(rank), level.limit);
        add(order.nodeAt(rank), depth, from, to);
        const bool enters = to > window.from && depth < window.lastDepth;
        if (enters)
            open.push_back({order.rankAfter(rank), from, to});
        rank = enters ? rank + 1 : order.rankAfter(rank);
    }
    return boxes;
}

double flameStart(const TreeOrder& order, std::span<const Cost> widths, NodeId node) {
    const CallTree& tree = order.tree();
    double start = 0;
    for (; node != kRoot; node = tree.parent[node])
        for (auto sibling = order.children(tree.parent[node]); *sibling != node; ++sibling)
            start += widthOf(widths, *sibling);
    return start;
}

} // namespace capview
