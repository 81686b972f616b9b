#include "views/tree/tree_painter.h"

#include "views/tree/box_painter.h"
#include "views/tree/link_painter.h"
#include "views/tree/tree_raster.h"

#include <QPainter>

namespace capview {
namespace {

template <typename Visit>
void forEachBox(const TreeLayout& layout, const TreeCamera& camera, const QRectF& view, Visit visit) {
    const CellSpan columns = layout.columnsIn(camera.cellsIn(view)), rows = layout.rowsIn(camera.cellsIn(view));
    for (std::uint32_t column = columns.first; column < columns.last; ++column) {
        for (const TreeLayout::Box& box : layout.columnFrom(column, rows.first)) {
            if (box.row >= rows.last)
                break;
            if (const QRectF rect = camera.sharpBox(layout.cellsOf(column, box)); rect.intersects(view))
                visit(box.node, rect);
        }
    }
}

/// Visits each call that a box names, with its part of the box.
template <typename Visit>
void forEachCall(const TreeLayout& layout, const TreeCamera& camera, NodeId node, const QRectF& box, Visit visit) {
    if (const BoxSharing::Run* run = layout.sharing().runOf(node)) {
        for (std::size_t line = 0; line < run->lineCount(); ++line)
            if (line != 1 || run->leftOut() == 0)
                visit(run->callOn(line), camera.partOf(box, line, run->lineCount()));
    } else if (layout.isVisible(node)) {
        visit(node, box);
    }
}

void outline(QPainter& painter, const TreeCamera& camera, const QRectF& box, const QPen& pen) {
    const double gap = pen.widthF() / 2 + 1, radius = camera.showsText() ? camera.boxSize().height() / 10 : 0;
    // A line of a run has text close above and below it.
    const double rise = box.height() < camera.boxSize().height() - 1 ? 0 : gap;
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.drawRoundedRect(box.adjusted(-gap, -rise, gap, rise), radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace

void paintTree(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
               const QPalette& palette) {
    const TreeLayout& layout = content.layout();
    const Selection& selection = content.scene().selection;
    const QRectF view({}, size);
    if (camera.isDense()) {
        painter.drawImage(0, 0, rasterOf(content, camera, size, palette.base().color()));
    } else {
        painter.fillRect(view, palette.base());
        paintLinks(painter, content, camera, size, palette);
        BoxPainter boxes(painter, content, camera, palette);
        forEachBox(layout, camera, view, [&](NodeId node, const QRectF& box) {
            boxes.paint(node, box);
            forEachCall(layout, camera, node, box, [&](NodeId call, const QRectF& part) {
                if (content.tree().function[call] == selection.function && call != selection.node)
                    outline(painter, camera, part, QPen(palette.text(), 1, Qt::DashLine));
            });
        });
    }
    if (!layout.isVisible(selection.node))
        return;
    QRectF box = camera.sharpBox(layout.cellsOf(selection.node));
    if (const BoxSharing::Run* run = layout.sharing().runOf(selection.node); run && !camera.isDense())
        box = camera.partOf(box, run->lineOf(selection.node), run->lineCount());
    if (box.adjusted(-2, -2, 2, 2).intersects(view))
        outline(painter, camera, box, QPen(palette.text(), 2));
}

std::vector<std::pair<NodeId, QRectF>> boxesOf(const TreeContent& content, const TreeCamera& camera, QSize size) {
    std::vector<std::pair<NodeId, QRectF>> boxes;
    if (camera.isDense())
        return boxes;
    forEachBox(content.layout(), camera, {{}, size}, [&](NodeId node, const QRectF& box) {
        forEachCall(content.layout(), camera, node, box,
                    [&](NodeId call, const QRectF& part) { boxes.emplace_back(call, part); });
    });
    return boxes;
}

} // namespace capview
