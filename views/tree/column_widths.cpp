#include "views/tree/column_widths.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

/// In ems, and without the box's padding.
constexpr double kLeast = 11, kMostIfMarked = 30, kMost = 18, kPadding = 1.6, kShareInRun = 4.4, kForCold = 13.5;
/// Measuring is slow, and the boxes after these are far from where a tree opens.
constexpr std::size_t kMostColumns = 200, kMostBoxes = 400;

} // namespace

std::vector<double> columnWidths(const Scene& scene, const TreeLayout& layout, const BoxNames& names,
                                 std::span<const NodeId> markedBoxes) {
    const TreeCamera camera = TreeCamera::of(scene.font, scene.isClassic);
    const Lettering& lettering = Lettering::of(camera.sized(scene.font, 1));
    const auto wantedBy = [&](NodeId node) {
        if (layout.sharing().roleOf(node) == BoxSharing::Role::ForCold)
            return kForCold;
        double ems = names.wantedWidth(node, lettering) / camera.em;
        if (const BoxSharing::Run* run = layout.sharing().runOf(node))
            for (std::size_t line = 0; line + 1 < run->lineCount(); ++line)
                ems = std::max(ems, names.wantedWidth(run->callOn(line), lettering) / camera.em + kShareInRun);
        return ems;
    };
    std::vector<double> widths(layout.columnCount(), 1);
    const std::size_t columns = std::min(widths.size(), kMostColumns);
    for (std::uint32_t column = 0; column < columns; ++column) {
        double ems = column < markedBoxes.size() ? std::min(wantedBy(markedBoxes[column]), kMostIfMarked) : 0;
        const std::span boxes = layout.column(column);
        for (const TreeLayout::Box& box : boxes.first(std::min(boxes.size(), kMostBoxes / columns)))
            ems = std::max(ems, std::min(wantedBy(box.node), kMost));
        widths[column] =
            (std::ceil(std::max(ems, kLeast) + kPadding) * camera.em + camera.gap().width()) / camera.pitch().width();
    }
    return widths;
}

} // namespace capview
