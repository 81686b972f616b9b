#include "views/tree/link_painter.h"

#include <QPainter>
#include <QPainterPath>

#include <cmath>

namespace capview {
namespace {

/// In cells. A curve that falls further is as good as upright, and slow to draw.
constexpr double kLongestCurve = 18;

class LinkPainter {
public:
    LinkPainter(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size)
        : painter_(painter), tree_(content.tree()), layout_(content.layout()), camera_(camera), view_({}, size),
          rows_(layout_.rowsIn(camera.cellsIn(view_))), isCurved_(camera.scale >= 0.45 && camera.showsText()) {}

    void paintInto(std::uint32_t column, const QColor& colour) {
        NodeId caller = kNoNode;
        double trunkEnd = 0;
        for (const TreeLayout::Box& box : layout_.columnFrom(column, rows_.first)) {
            const Link link = linkTo(column, box);
            if (std::exchange(caller, link.caller) != link.caller)
                trunkEnd = link.from.y();
            if (link.from.y() > view_.bottom() && link.to.y() > view_.bottom())
                break;
            if (isCurve(link)) {
                curve(link, 1, colour);
                continue;
            }
            elbow(link, std::exchange(trunkEnd, link.to.y()), 1, colour);
            if (link.to.y() > view_.bottom())
                break;
        }
    }

    void paintMarked(std::uint32_t column, NodeId node, const QColor& colour) {
        const Link link = linkTo(column, {node, layout_.rowOf(node)});
        if (isCurve(link))
            curve(link, 3, colour);
        else
            elbow(link, link.from.y(), camera_.showsText() ? 3 : 2, colour);
    }

private:
    struct Link {
        NodeId caller;
        QPointF from, to;
    };

    /// It leaves a run at its last call and enters one at its first. Both ends are on whole pixels.
    Link linkTo(std::uint32_t column, TreeLayout::Box box) const {
        const BoxSharing::Run* run = layout_.sharing().runOf(box.node);
        const NodeId caller = tree_.parent[run ? run->calls.front() : box.node];
        const QRectF from = camera_.sharpBox(layout_.cellsOf(column - 1, {caller, layout_.rowOf(caller)}));
        const QRectF to = camera_.sharpBox(layout_.cellsOf(column, box));
        const double half = camera_.boxSize().height() / 2;
        return {caller,
                {from.right(), std::floor(from.top() + std::round(from.height() - 2 * half) + half)},
                {to.left(), std::floor(to.top() + std::min(half, std::ceil(to.height() / 2)))}};
    }

    bool isCurve(const Link& link) const {
        return isCurved_ && std::abs(link.to.y() - link.from.y()) <= kLongestCurve * camera_.pitch().height();
    }

    /// Cut to the picture first: a line can be a billion pixels long.
    void line(QPointF from, QPointF to, double thickness, const QColor& colour) {
        const double before = std::floor(thickness / 2);
        const QRectF rect = QRectF(from, to).normalized();
        painter_.fillRect(rect.adjusted(-before, -before, thickness - before, thickness - before) & view_, colour);
    }

    void elbow(const Link& link, double trunkStart, double thickness, const QColor& colour) {
        const double x = std::floor((link.from.x() + link.to.x()) / 2);
        if (trunkStart == link.from.y())
            line(link.from, {x, trunkStart}, thickness, colour);
        line({x, trunkStart}, {x, link.to.y()}, thickness, colour);
        line({x, link.to.y()}, link.to, thickness, colour);
    }

    void curve(const Link& link, double thickness, const QColor& colour) {
        if (link.from.y() == link.to.y())
            return line(link.from, link.to, thickness, colour);
        const QPointF middle(0, 0.5), pull((link.to.x() - link.from.x()) * 0.7, 0);
        QPainterPath path(link.from + middle);
        path.cubicTo(link.from + middle + pull, link.to + middle - pull, link.to + middle);
        painter_.setRenderHint(QPainter::Antialiasing);
        painter_.strokePath(path, QPen(colour, thickness));
        painter_.setRenderHint(QPainter::Antialiasing, false);
    }

    QPainter& painter_;
    const CallTree& tree_;
    const TreeLayout& layout_;
    const TreeCamera& camera_;
    QRectF view_;
    CellSpan rows_;
    bool isCurved_;
};

} // namespace

void paintLinks(QPainter& painter, const TreeContent& content, const TreeCamera& camera, QSize size,
                const QPalette& palette) {
    const TreeLayout& layout = content.layout();
    const CellSpan columns = layout.columnsIn(camera.cellsIn({{}, size}));
    const std::vector<NodeId>& marked = content.markedBoxes();
    const QColor colour = mixed(palette.base().color(), palette.text().color(), 0.45);
    LinkPainter links(painter, content, camera, size);
    // One more column, for the lines that leave the last one.
    for (std::uint32_t column = std::max(columns.first, 1U); column < std::min(columns.last + 1, layout.columnCount());
         ++column) {
        links.paintInto(column, colour);
        if (column < marked.size())
            links.paintMarked(column, marked[column], palette.text().color());
    }
}

} // namespace capview
