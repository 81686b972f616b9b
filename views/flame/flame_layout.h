#pragma once

#include "model/query/tree_order.h"

namespace capview {

/// The part of a flame graph to lay out: a stretch of cost across `pixels`, and some levels.
struct FlameWindow {
    double from = 0, to = 1;
    double pixels = 1;
    std::uint32_t firstDepth = 0, lastDepth = ~0U;
};

struct FlameBox {
    NodeId node; ///< `kNoNode` for a run of calls that are each too narrow to draw.
    std::uint32_t depth;
    double left, right; ///< In pixels, cut to the window.
};

/// Only what shows. The work grows with the picture, not with the tree.
std::vector<FlameBox> flameBoxes(const TreeOrder& order, std::span<const Cost> widths, const FlameWindow& window);

/// Where a node starts, in cost.
double flameStart(const TreeOrder& order, std::span<const Cost> widths, NodeId node);

} // namespace capview
