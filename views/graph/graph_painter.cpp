#include "views/graph/graph_painter.h"

#include "model/compare/noise.h"
#include "model/profile/inlining.h"
#include "model/text/units.h"
#include "views/common/lettering.h"

#include <QPainter>
#include <QPalette>

namespace capview {
namespace {

/// Null if the text would be too small to read.
const Lettering* letteringOf(QFont font, double pixels, bool isItalic = false) {
    constexpr double kLeastReadable = 6.5;
    font.setPixelSize(std::max(1, qRound(pixels)));
    font.setItalic(font.italic() != isItalic);
    return pixels < kLeastReadable ? nullptr : &Lettering::of(font);
}

struct BoxLook {
    Share frame, fill;
    std::vector<std::string> figures; ///< Those that matter most come first.
};

BoxLook lookOf(const FunctionCost& costs, const Scene& scene) {
    const Slice& slice = *scene.slice;
    const std::string cost = formatBriefCost(costs.shownTotal(), slice.metric());
    if (scene.comparison) {
        const Verdict verdict = verdictOnFunction(*scene.comparison, costs.function, Part::Total);
        const Share change = scene.comparison->before->share(verdict.sureChange());
        return {change, change, {formatChange(verdict.change(), slice.metric()), verdict.growthText(), "now " + cost}};
    }
    const Share total = slice.share(costs.shownTotal()), self = slice.share(costs.shownSelf());
    const bool showsSelf = self >= 1 && self != total;
    return {total,
            scene.fields.parentRelative ? self : total,
            {formatShare(total), showsSelf ? "self " + formatShare(self) : "", cost}};
}

void paintBox(QPainter& painter, const FunctionCost& costs, const QRectF& box, const Scene& scene,
              const QPalette& palette) {
    const Slice& slice = *scene.slice;
    const double scale = box.height() / GraphLayout::kBox.height(), em = GraphLayout::kEm * scale;
    const auto [frame, fill, figures] = lookOf(costs, scene);
    const bool isDimmed = scene.matches && !scene.matches->functions[costs.function];
    const auto colourOf = [&](Share share) {
        return isDimmed ? dimmed(scene.scale->swatch(share).colour, palette) : scene.scale->swatch(share).colour;
    };
    painter.setPen(QPen(colourOf(frame), 2 * scale));
    painter.setBrush(colourOf(fill));
    painter.drawRoundedRect(box.adjusted(scale, scale, -scale, -scale), box.height() / 10, box.height() / 10);

    const QColor text = isDimmed ? palette.placeholderText().color() : scene.scale->swatch(fill).text;
    QRectF line = box.adjusted(6 * scale, 3 * scale, -6 * scale, -3 * scale);
    const Lettering* small = letteringOf(scene.font, em * 0.92);
    if (small) {
        const QRectF lower = line.adjusted(0, line.height() / 2, 0, 0);
        painter.setPen(mixed(text, colourOf(fill), 0.14));
        small->drawFigures(painter, lower, figures);
        line.setBottom(lower.top());
    }
    painter.setPen(text);
    // Without the figures, the name has room to stay larger.
    if (const Lettering* name = letteringOf(scene.font, small ? em : std::min(em * 1.9, 10.0),
                                            isInlined(slice.names(), costs.function, costs.marks)))
        name->draw(painter, line, Qt::AlignLeft, name->fittedName(slice.nameOfFunction(costs.function), line.width()));
}

/// Its head reaches from the end of the line to the callee.
void paintArc(QPainter& painter, const QPainterPath& path, const QRectF& callee, QPen pen, double scale) {
    const QPointF end = path.currentPosition();
    const QPointF way = QLineF::fromPolar(1, path.angleAtPercent(1)).p2(), across(-way.y(), way.x());
    double length = 3 * scale;
    while (length < 24 * scale && !callee.contains(end + way * length))
        length += scale;
    const double half = pen.widthF() / 2 + 3 * std::max(scale, 0.5);
    pen.setCapStyle(Qt::FlatCap);
    painter.strokePath(path, pen);
    painter.setPen(Qt::NoPen);
    painter.setBrush(pen.color());
    painter.drawPolygon(QPolygonF({end + way * length, end + across * half - way, end - across * half - way}));
}

void paintLabels(QPainter& painter, const DrawnGraph& graph, const Scene& scene, const QTransform& toDevice) {
    const Lettering* lettering = letteringOf(scene.font, GraphLayout::kEm * 0.88 * toDevice.m11());
    for (std::size_t index = 0; lettering && index < graph.excerpt.arcs.size(); ++index) {
        const std::vector<std::string> lines = labelOf(graph.excerpt.arcs[index], scene.slice->metric());
        QRectF line(0, 0, lettering->height() * 20, lettering->height());
        line.moveCenter(toDevice.map(graph.layout.arcs[index].label) -
                        QPointF(0, line.height() * (static_cast<double>(lines.size()) - 1) / 2 + 2 * toDevice.m11()));
        for (const std::string& text : lines)
            lettering->draw(painter, std::exchange(line, line.translated(0, line.height())), Qt::AlignHCenter, text);
    }
}

} // namespace

void paintGraph(QPainter& painter, const DrawnGraph& graph, const Scene& scene, const QTransform& toDevice,
                const QRectF& visible, const QPalette& palette) {
    const auto& [excerpt, layout] = graph;
    const double scale = toDevice.m11();
    const std::size_t selected = excerpt.boxOf(scene.selection.function);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const bool isSelected : {false, true})
        for (std::size_t index = 0; index < excerpt.arcs.size(); ++index) {
            const GraphExcerpt::Arc& arc = excerpt.arcs[index];
            const QPainterPath path = toDevice.map(layout.arcs[index].path);
            if (isSelected != (arc.caller == selected || arc.callee == selected) || path.isEmpty() ||
                !path.controlPointRect().adjusted(-20, -20, 20, 20).intersects(visible))
                continue;
            QPen pen(mixed(palette.base().color(), palette.text().color(), isSelected ? 0.75 : 0.38),
                     std::max(1.0, thicknessOf(arc, excerpt) * scale));
            if (const double dash = 5 * std::max(scale, 0.6) / pen.widthF(); arc.isInCycle)
                pen.setDashPattern({dash, dash * 0.6});
            paintArc(painter, path, toDevice.mapRect(layout.boxes[arc.callee]), pen, scale);
        }
    painter.setPen(palette.placeholderText().color());
    paintLabels(painter, graph, scene, toDevice);
    for (std::size_t index = 0; index < excerpt.boxes.size(); ++index) {
        const QRectF box = toDevice.mapRect(layout.boxes[index]);
        if (box.intersects(visible))
            paintBox(painter, excerpt.boxes[index], box, scene, palette);
        if (index == selected) {
            painter.setPen(QPen(palette.text(), 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(box.adjusted(-3, -3, 3, 3), 5, 5);
        }
    }
}

std::string captionOf(const GraphExcerpt& excerpt, const Slice& slice) {
    const std::string_view caveat = slice.isListEstimated() ? "Estimated from the call graph." : slice.totalsCaveat();
    return excerpt.caption + (caveat.empty() ? "" : ". ") + std::string(caveat);
}

} // namespace capview
