#include "views/tree/tree_painter.h"

#include "views/tree/box_painter.h"
#include "views/tree/tree_raster.h"

#include <QPainter>

#include <cmath>

namespace capview {
namespace {

class TreePainter {
public:
    TreePainter(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
                const QPalette& palette)
        : painter_(painter), content_(content), tree_(content.tree()), layout_(content.layout()), camera_(camera),
          size_(size), palette_(palette), boxSize_(camera.boxSize().toSize()) {
        const QPointF first = camera.cellAt({0, 0}), last = camera.cellAt(QPointF(size.width(), size.height()));
        // One more on each side, for lines that reach in from there.
        columns_ = CellSpan::within(first.x() - 1, last.x() + 1, layout_.columnCount());
        rows_ = CellSpan::within(first.y(), last.y(), layout_.rowCount());
    }

    void paint() {
        if (camera_.isDense()) {
            painter_.drawImage(0, 0, rasterOf(content_, camera_, size_, palette_.base().color()));
        } else {
            painter_.fillRect(QRect({}, size_), palette_.base());
            for (std::uint32_t column = std::max(columns_.first, 1U); column < columns_.last; ++column)
                paintLinesInto(column);
            paintMarkedPath();
            paintBoxes();
        }
        if (const NodeId selected = content_.scene().selection.node; layout_.isVisible(selected))
            outline(selected, QPen(palette_.text(), 2));
    }

private:
    /// On whole pixels, so that edges are sharp.
    QRectF boxOf(std::uint32_t column, std::uint32_t row) const {
        const QPointF corner = camera_.pointOf(QPointF(column, row));
        return {QPointF(std::round(corner.x()), std::round(corner.y())), boxSize_};
    }

    /// Cut to the picture first: a line can be a billion pixels long.
    void line(QPointF from, QPointF to, double thickness, const QColor& colour) {
        const double before = std::floor(thickness / 2);
        const QRectF rect = QRectF(from, to).adjusted(-before, -before, thickness - before, thickness - before);
        painter_.fillRect(rect & QRectF({}, size_), colour);
    }

    /// The line from a box's parent, from the row `fromRow` down.
    void link(NodeId node, std::uint32_t fromRow, double thickness, const QColor& colour) {
        const std::uint32_t column = tree_.depth[node];
        const QRectF box = boxOf(column, layout_.rowOf(node)), from = boxOf(column - 1, fromRow);
        const double x = std::floor((from.right() + box.left()) / 2);
        const double top = std::floor(from.center().y()), y = std::floor(box.center().y());
        if (fromRow == layout_.rowOf(tree_.parent[node]))
            line({from.right(), top}, {x, top}, thickness, colour);
        line({x, top}, {x, y}, thickness, colour);
        line({x, y}, {box.left(), y}, thickness, colour);
    }

    void paintLinesInto(std::uint32_t column) {
        const QColor colour = mixed(palette_.base().color(), palette_.text().color(), 0.32);
        const TreeLayout::Box* previous = nullptr;
        for (const TreeLayout::Box& box : layout_.columnFrom(column, rows_.first)) {
            const NodeId parent = tree_.parent[box.node];
            const bool follows = previous && tree_.parent[previous->node] == parent;
            link(box.node, follows ? previous->row : layout_.rowOf(parent), 1, colour);
            if (box.row >= rows_.last)
                break;
            previous = &box;
        }
    }

    void paintMarkedPath() {
        const std::vector<NodeId>& path = content_.markedPath();
        const double thickness = camera_.showsText() ? 3 : 2;
        for (std::size_t depth = std::max(columns_.first, 1U);
             depth < std::min<std::size_t>(path.size(), columns_.last); ++depth)
            if (layout_.isVisible(path[depth]))
                link(path[depth], layout_.rowOf(path[depth - 1]), thickness, palette_.text().color());
    }

    void paintBoxes() {
        const Scene& scene = content_.scene();
        BoxPainter boxes(painter_, scene, camera_, palette_);
        for (std::uint32_t column = columns_.first; column < columns_.last; ++column) {
            for (const TreeLayout::Box& box : layout_.columnFrom(column, rows_.first)) {
                if (box.row >= rows_.last)
                    break;
                const QRectF rect = boxOf(column, box.row);
                boxes.paint(box.node, rect, content_.isCollapsed(box.node));
                if (tree_.function[box.node] == scene.selection.function && box.node != scene.selection.node)
                    outline(box.node, QPen(palette_.text(), 1, Qt::DashLine));
            }
        }
    }

    void outline(NodeId node, const QPen& pen) {
        const double gap = pen.widthF() / 2 + 1;
        const QRectF rect = boxOf(tree_.depth[node], layout_.rowOf(node)).adjusted(-gap, -gap, gap, gap);
        if (!rect.intersects(QRectF({}, size_)))
            return;
        painter_.setPen(pen);
        painter_.setBrush(Qt::NoBrush);
        painter_.setRenderHint(QPainter::Antialiasing);
        const double radius = camera_.showsText() ? rect.height() / 11 : 0;
        painter_.drawRoundedRect(rect, radius, radius);
        painter_.setRenderHint(QPainter::Antialiasing, false);
    }

    QPainter& painter_;
    const TreeContent& content_;
    const CallTree& tree_;
    const TreeLayout& layout_;
    const TreeCamera& camera_;
    QSize size_;
    const QPalette& palette_;
    QSizeF boxSize_;
    CellSpan columns_{}, rows_{};
};

} // namespace

void paintTree(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
               const QPalette& palette) {
    TreePainter(painter, content, camera, size, palette).paint();
}

} // namespace capview
