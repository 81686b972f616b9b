#pragma once

#include "views/tree/box_names.h"
#include "views/tree/tree_layout.h"

namespace capview {

/// For a compact layout, in cells: wide enough for the names of `markedBoxes`, which are by column, and within a
/// tighter limit for the first of the other boxes.
std::vector<double> columnWidths(const Scene& scene, const TreeLayout& layout, const BoxNames& names,
                                 std::span<const NodeId> markedBoxes);

} // namespace capview
