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
        NodeId end;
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

    std::vector<Level> open{{order.after(kRoot), 0, widthOf(widths, kRoot)}};
    for (NodeId node = kRoot; !open.empty();) {
        Level& level = open.back();
        const auto depth = static_cast<std::uint32_t>(open.size() - 1);
        const double narrowFrom = level.next;
        for (; node != level.end && widthOf(widths, node) * scale < kNarrowest; node = order.after(node))
            level.next += widthOf(widths, node);
        add(kNoNode, depth, narrowFrom, std::min(level.next, level.limit));
        if (node == level.end || level.next >= window.to) {
            node = level.end;
            open.pop_back();
            continue;
        }
        // Rounding lets children add up to a little more than their parent.
        const double from = level.next, to = std::min(from + widthOf(widths, node), level.limit);
        level.next = to;
        add(node, depth, from, to);
        const bool enters = to > window.from && depth < window.lastDepth;
        if (enters)
            open.push_back({order.after(node), from, to});
        node = enters ? order.next(node) : order.after(node);
    }
    return boxes;
}

double flameStart(const TreeOrder& order, std::span<const Cost> widths, NodeId node) {
    const CallTree& tree = order.tree();
    double start = 0;
    for (; node != kRoot; node = tree.parent[node])
        for (NodeId sibling = order.next(tree.parent[node]); sibling != node; sibling = order.after(sibling))
            start += widthOf(widths, sibling);
    return start;
}

} // namespace capview
