#include "views/flame/flame_painter.h"

#include "views/common/lettering.h"

#include <QPainter>

#include <cmath>

namespace capview {

int flameRowHeight(const QFont& font) {
    return static_cast<int>(Lettering::of(font).height()) + 5;
}

void paintFlame(QPainter& painter, const Scene& scene, std::span<const FlameBox> boxes, double scroll,
                const QPalette& palette) {
    QFont italic = scene.font;
    italic.setItalic(true);
    const Lettering &lettering = Lettering::of(scene.font), &inlined = Lettering::of(italic);
    const CallTree& tree = scene.slice->tree();
    const double rowHeight = flameRowHeight(scene.font);
    const QColor narrowCalls = mixed(palette.base().color(), palette.text().color(), 0.16);
    std::vector<std::pair<QRectF, bool>> outlines;
    for (const FlameBox& box : boxes) {
        const double left = std::round(box.left), width = std::round(box.right) - left;
        const QRectF rect(left, box.depth * rowHeight - scroll, width > 1 ? width - 1 : width, rowHeight - 1);
        if (box.node == kNoNode) {
            painter.fillRect(rect, narrowCalls);
            continue;
        }

        const Swatch& swatch = scene.flameScale().swatch(scene.flameTone(box.node));
        const bool isDimmed = scene.isDimmed(box.node);
        painter.fillRect(rect, isDimmed ? dimmed(swatch.colour, palette) : swatch.colour);
        if (width > lettering.height() * 2) {
            painter.setPen(isDimmed ? palette.placeholderText().color() : swatch.text);
            const Lettering& own = scene.isInlined(box.node) ? inlined : lettering;
            own.drawName(painter, rect.adjusted(4, 0, -4, 0), scene.slice->nameOf(box.node),
                         [&] { return scene.textOf(box.node).share; });
        }
        if (tree.function[box.node] == scene.selection.function)
            outlines.emplace_back(rect, box.node == scene.selection.node);
    }
    painter.setBrush(Qt::NoBrush);
    for (const auto& [rect, isSelected] : outlines) {
        painter.setPen(QPen(palette.text(), isSelected ? 2 : 1, isSelected ? Qt::SolidLine : Qt::DashLine,
                            Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(isSelected ? rect : rect.adjusted(0, 0, -1, -1));
    }
}

} // namespace capview
