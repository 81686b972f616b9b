#include "views/tree/box_painter.h"

#include "model/text/units.h"

#include <QPaintEngine>
#include <QPainter>
#include <QPixmapCache>

#include <cmath>

namespace capview {
namespace {

const Lettering* letteringOf(QFont font, double pixels, QFont::Weight weight) {
    font.setPixelSize(std::max(1, qRound(pixels)));
    font.setWeight(std::max(font.weight(), weight));
    return &Lettering::of(font);
}

void drawRounded(QPainter& painter, const QRectF& box, double radius, double frame, QColor frameColour, QColor fill) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(frameColour, frame));
    painter.setBrush(fill);
    painter.drawRoundedRect(box.adjusted(frame / 2, frame / 2, -frame / 2, -frame / 2), radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

/// Smooth corners are slow to draw and all boxes have one size, so on a screen each pair of colours is drawn once.
void stampRounded(QPainter& painter, const QRectF& box, double radius, double frame, QColor frameColour, QColor fill) {
    if (painter.paintEngine()->type() != QPaintEngine::Raster) {
        drawRounded(painter, box, radius, frame, frameColour, fill);
        return;
    }
    const double ratio = painter.device()->devicePixelRatioF();
    const QString key =
        QString::asprintf("box %g %g %g %x %x", box.width(), box.height(), ratio, frameColour.rgb(), fill.rgb());
    QPixmap stamp;
    if (!QPixmapCache::find(key, &stamp)) {
        stamp = QPixmap((box.size() * ratio).toSize());
        stamp.setDevicePixelRatio(ratio);
        stamp.fill(Qt::transparent);
        {
            QPainter stampPainter(&stamp);
            drawRounded(stampPainter, {{}, box.size()}, radius, frame, frameColour, fill);
        }
        QPixmapCache::insert(key, stamp);
    }
    painter.drawPixmap(box.topLeft(), stamp);
}

} // namespace

BoxPainter::BoxPainter(QPainter& painter, const Scene& scene, const TreeCamera& camera, const QPalette& palette)
    : painter_(painter), scene_(scene), palette_(palette) {
    const double height = camera.boxSize().height(), em = camera.em;
    if (!camera.showsText())
        detail_ = Detail::None;
    else if (camera.scale >= TreeCamera::kLeastFullScale)
        detail_ = Detail::Full;
    else
        detail_ = height >= em * 2.2 ? Detail::Brief : Detail::Name;
    frame_ = std::clamp(std::round(height / 22), 1.0, 6.0);
    if (height >= 8)
        frame_ = std::max(frame_, 2.0);
    radius_ = height / 16;
    overhang_ = std::max(1.0, std::floor((camera.pitch().width() - camera.boxSize().width()) * 0.35));
    padding_ = frame_ + std::max(1.0, em * camera.scale * 0.35);
    const double size = em * (detail_ == Detail::Full ? camera.scale : std::clamp(camera.scale * 1.7, 0.77, 0.93));
    name_ = letteringOf(scene.font, size, detail_ == Detail::Full ? QFont::DemiBold : QFont::Normal);
    small_ = letteringOf(scene.font, std::max(size * 0.86, em * 0.77), QFont::Normal);
}

void BoxPainter::paint(NodeId node, const QRectF& box, bool isCollapsed) {

    const Tone frameTone = scene_.frameTone(node), fillTone = scene_.fillTone(node);
    QColor frame = scene_.scale->swatch(frameTone).colour;
    QColor fill = scene_.scale->swatch(fillTone).colour;
    text_ = scene_.scale->swatch(fillTone).text;
    if (scene_.isDimmed(node)) {
        frame = dimmed(frame, palette_);
        fill = dimmed(fill, palette_);
        text_ = palette_.placeholderText().color();
    }
    if (detail_ <= Detail::Name) {
        painter_.fillRect(box, frame);
        if (fill != frame)
            painter_.fillRect(box.adjusted(frame_, frame_, -frame_, -frame_), fill);
    } else {
        stampRounded(painter_, box, radius_, frame_, frame, fill);
    }
    if (detail_ == Detail::None) {
        if (isCollapsed)
            painter_.fillRect(QRectF(box.right(), std::floor(box.center().y()), overhang_, 1), palette_.text());
        return;
    }
    quietText_ = mixed(text_, fill, 0.2);
    QRectF line = box.adjusted(padding_, frame_, -padding_, -frame_);
    if (detail_ != Detail::Name)
        line = detail_ == Detail::Full ? paintFields(node, line) : paintBrief(node, line);
    if (isCollapsed)
        line.setRight(std::min(line.right(), paintBadge(node, {box.right(), line.center().y()}) - 2));
    painter_.setPen(text_);
    const std::string mark = scene_.isIncomplete(node) ? "* " : "";
    name_->draw(painter_, line, Qt::AlignLeft,
                mark + name_->fittedName(scene_.slice->nameOf(node), line.width() - name_->width(mark)));
}

QRectF BoxPainter::paintBrief(NodeId node, const QRectF& inside) {
    // Some fonts' lines are so tight that an underscore would touch the figures.
    const double height = std::max(small_->height(), std::min(inside.height() / 2, name_->height() * 1.15));
    const QRectF line(inside.left(), inside.center().y(), inside.width(), height);
    const BoxText text = scene_.textOf(node);
    painter_.setPen(quietText_);
    if (small_->width(text.cost) + small_->width(text.share) + 4 <= line.width())
        small_->draw(painter_, line, Qt::AlignRight, text.cost);
    small_->draw(painter_, line, Qt::AlignLeft, text.share);
    return line.translated(0, -line.height());
}

QRectF BoxPainter::paintFields(NodeId node, const QRectF& inside) {
    const BoxText text = scene_.textOf(node);
    const double unit = inside.height() / 4.3;
    const QRectF top(inside.left(), inside.top() + unit * 0.05, inside.width(), unit);
    painter_.setPen(quietText_);
    small_->draw(painter_, top, Qt::AlignRight, text.calls);
    small_->draw(painter_, top, Qt::AlignLeft,
                 small_->elided(text.module, top.width() - small_->width(text.calls) - 6));
    paintFigures(top.translated(0, unit * 2.2), text.upper);
    paintFigures(top.translated(0, unit * 3.2), text.lower);
    return top.translated(0, unit * 1.05);
}

void BoxPainter::paintFigures(const QRectF& line, const FigureLine& figures) {
    // Each figure ends at its tab stop, unless the one to its right is long. The label gives way first.
    constexpr double kTabStops[] = {0.42, 0.70, 1};
    const double gap = small_->height() / 4;
    painter_.setPen(text_);
    double right = line.right();
    for (std::size_t index = figures.values.size(); index-- > 0;) {
        if (figures.values[index].empty())
            continue;
        right = std::min(right, line.left() + line.width() * kTabStops[index]);
        const double width = small_->width(figures.values[index]);
        if (right - width < line.left() - padding_)
            return;
        small_->draw(painter_, {right - width, line.top(), width, line.height()}, Qt::AlignLeft, figures.values[index]);
        right -= width + gap;
    }
    painter_.setPen(quietText_);
    if (line.left() + small_->width(figures.label) <= right + gap / 2)
        small_->draw(painter_, line, Qt::AlignLeft, figures.label);
}

double BoxPainter::paintBadge(NodeId node, QPointF edge) {
    const std::string count = "+" + formatCount(scene_.slice->tree().end[node] - node - 1);
    const double height = std::floor(small_->height()) - 1, width = std::ceil(small_->width(count) + height / 2);
    const QRectF badge(edge.x() + overhang_ - width, std::round(edge.y() - height / 2), width, height);
    stampRounded(painter_, badge, height / 2.5, 1, mixed(palette_.base().color(), palette_.text().color(), 0.3),
                 palette_.base().color());
    painter_.setPen(palette_.text().color());
    small_->draw(painter_, badge, Qt::AlignHCenter, count);
    return badge.left();
}

} // namespace capview
