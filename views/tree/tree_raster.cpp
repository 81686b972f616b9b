#include "views/tree/tree_raster.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

/// The columns that share some pixels across, with one more than the greatest tone for each pixel down; 0 is empty.
struct Lane {
    int left, right;
    std::vector<std::uint8_t> marks;
};

/// The hottest of the boxes from `index` on that start above a row, and at least of the first. It moves past them.
Tone takeHottest(std::span<const TreeLayout::Box> boxes, std::span<const Tone> tones, std::size_t& index,
                 std::uint32_t row) {
    // The compiler does a block of a fixed size in a few instructions.
    constexpr std::size_t kBlock = 32;
    std::size_t next = index;
    Tone hottest = tones[next++];
    for (; next + kBlock <= boxes.size() && boxes[next + kBlock - 1].row < row; next += kBlock)
        for (const Tone tone : tones.subspan(next).first<kBlock>())
            hottest = std::max(hottest, tone);
    for (; next < boxes.size() && boxes[next].row < row; ++next)
        hottest = std::max(hottest, tones[next]);
    index = next;
    return hottest;
}

/// `boxes` are the last of the column that `tones` are of.
void markColumn(Lane& lane, std::span<const TreeLayout::Box> boxes, std::span<const Tone> tones,
                const TreeCamera& camera, double pitch) {
    const double top = camera.origin.y();
    const int thickness = std::max(1, static_cast<int>(camera.boxSize().height()));
    const int height = static_cast<int>(lane.marks.size());
    for (std::size_t index = 0; index < boxes.size();) {
        const int y = static_cast<int>(std::floor(top + boxes[index].row * pitch));
        if (y >= height)
            break;
        const auto nextPixelRow = static_cast<std::uint32_t>(std::min(std::ceil((y + 1 - top) / pitch), 4e9));
        const Tone hottest = takeHottest(boxes, tones.last(boxes.size()), index, nextPixelRow);
        // One pixel is too thin to tell a colour by, so all but the coolest take two.
        for (int line = std::max(y, 0); line < std::min(y + std::max(thickness, hottest > 1 ? 2 : 1), height); ++line)
            lane.marks[line] = std::max<std::uint8_t>(lane.marks[line], hottest + 1);
    }
}

} // namespace

QImage rasterOf(const TreeContent& content, const TreeCamera& camera, QSize size, QColor background) {
    const TreeLayout& layout = content.layout();
    const QRectF cells = camera.cellsIn({{}, size});
    const CellSpan columns = layout.columnsIn(cells), rows = layout.rowsIn(cells);

    std::vector<Lane> lanes;
    for (std::uint32_t column = columns.first; column < columns.last; ++column) {
        const QRectF box = camera.box(layout.cellsOf(column, layout.column(column).front()));
        const int left = std::clamp(static_cast<int>(box.left()), 0, size.width());
        const int right = std::clamp(static_cast<int>(std::max(box.right(), box.left() + 1)), left, size.width());
        if (lanes.empty() || lanes.back().left != left)
            lanes.push_back({left, right, std::vector<std::uint8_t>(size.height())});
        lanes.back().right = std::max(lanes.back().right, right);
        markColumn(lanes.back(), layout.columnFrom(column, rows.first), content.fills(column), camera,
                   camera.pitch().height() * layout.rowHeight());
    }

    std::vector<QRgb> colours{background.rgb()};
    for (std::size_t tone = 0; tone < content.scene().scale->size(); ++tone)
        colours.push_back(content.scene().scale->swatch(static_cast<Tone>(tone)).colour.rgb());
    colours[1] = mixed(background, colours[1], 0.5).rgb();
    QImage image(size, QImage::Format_RGB32);
    image.fill(background);
    for (int y = 0; y < size.height(); ++y) {
        auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
        for (const Lane& lane : lanes)
            if (lane.marks[y])
                std::fill(line + lane.left, line + lane.right, colours[lane.marks[y]]);
    }
    return image;
}

} // namespace capview
