#include "views/time/time_area.h"

#include "model/text/moments.h"
#include "views/common/colour_scale.h"
#include "views/common/lettering.h"
#include "views/common/viewport.h"
#include "views/common/widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <cmath>

namespace capview {
namespace {

constexpr Time kShortestView = 10;

/// The least of 1, 2, 5, 10, 20… that is no less.
Time roundStep(Time least) {
    for (Time power = 1;; power *= 10)
        for (const Time factor : {1, 2, 5})
            if (power * factor >= least)
                return power * factor;
}

} // namespace

TimeArea::TimeArea(QWidget* parent) : QAbstractScrollArea(parent) {
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
}

int TimeArea::gutter() const {
    return std::min(fontMetrics().height() * 7, width() / 4);
}

double TimeArea::xOf(Time time) const {
    // Far outside the window, coordinates would be more than a painter can hold.
    return std::clamp(axis().xOf(time), -1e4, 1e5) + gutter();
}

Time TimeArea::timeAt(double x) const {
    return axis().timeAt(std::clamp<double>(x - gutter(), 0, axis().width));
}

TimeRange TimeArea::onClock(TimeRange range) const {
    const Time last = extent_.end - origin_;
    return {origin_ + std::min(range.start, last), origin_ + std::min(range.end, last)};
}

void TimeArea::setExtent(TimeRange extent, Time origin) {
    const bool keepsZoom = isZoomed() && view_.start < extent.end && view_.end > extent.start;
    extent_ = extent;
    origin_ = origin;
    showRange(keepsZoom ? view_ : extent);
}

void TimeArea::showRange(TimeRange range) {
    const Time whole = extent_.end - extent_.start;
    const Time length = std::min(std::max(range.end - range.start, kShortestView), whole);
    view_.start = std::clamp(range.start, extent_.start, extent_.end - length);
    view_.end = view_.start + length;

    const QScopedValueRollback setting(isSettingBar_, true);
    showStretch(*horizontalScrollBar(), static_cast<double>(view_.start - extent_.start), static_cast<double>(length),
                static_cast<double>(whole));
    viewport()->update();
}

void TimeArea::showAround(TimeRange range) {
    const Time room = (range.end - range.start) / 10 + 1;
    showRange({range.start - room, range.end + room});
}

void TimeArea::zoomBy(double factor) {
    zoomAround(factor, gutter() + axis().width / 2.0);
}

void TimeArea::zoomAround(double factor, double x) {
    const double along = std::clamp((x - gutter()) / axis().width, 0.0, 1.0);
    const double length = std::clamp<double>(static_cast<double>(axis().length()) / factor, kShortestView,
                                             static_cast<double>(extent_.end - extent_.start + kShortestView));
    const Time start = view_.start + std::llround((static_cast<double>(axis().length()) - length) * along);
    showRange({start, start + std::llround(length)});
}

void TimeArea::panBy(double pixels) {
    const Time step = axis().timeAt(std::clamp<double>(pixels, -axis().width, axis().width)) - view_.start;
    showRange({view_.start + step, view_.end + step});
}

void TimeArea::scrollContentsBy(int dx, int /*dy*/) {
    if (dx != 0 && !isSettingBar_) {
        const Time start = TimeAxis{extent_}.timeAt(startOfStretch(*horizontalScrollBar()));
        showRange({start, start + axis().length()});
    }
    viewport()->update();
}

void TimeArea::wheelEvent(QWheelEvent* event) {
    const QPoint step = event->modifiers() & Qt::ShiftModifier ? event->angleDelta().transposed() : event->angleDelta();
    if (event->modifiers() & Qt::ControlModifier)
        zoomAround(std::pow(1.5, step.y() / 120.0), event->position().x());
    else if (std::abs(step.x()) > std::abs(step.y()))
        panBy(-step.x());
    else
        QAbstractScrollArea::wheelEvent(event);
}

void TimeArea::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal)
        zoomBy(2);
    else if (event->key() == Qt::Key_Minus)
        zoomBy(0.5);
    else if (event->key() == Qt::Key_Home)
        fitToWindow();
    else
        QAbstractScrollArea::keyPressEvent(event);
}

bool TimeArea::viewportEvent(QEvent* event) {
    if (const QNativeGestureEvent* pinch = pinchOf(*event))
        zoomAround(1 + pinch->value(), pinch->position().x());
    return answerTooltip(*event, *this, [this](QPoint point) { return tooltipAt(point); }) ||
           QAbstractScrollArea::viewportEvent(event);
}

const Lettering& TimeArea::smallLettering() const {
    QFont small = font();
    small.setPixelSize(qRound(fontInfo().pixelSize() * 0.85));
    return Lettering::of(small);
}

int TimeArea::rulerHeight() const {
    return static_cast<int>(smallLettering().height()) + 5;
}

void TimeArea::paintRuler(QPainter& painter) const {
    const Lettering& lettering = smallLettering();
    const TimeRange shown = fromOrigin(view_);
    const auto stepFor = [&](double room) {
        return roundStep(axis().timeAt(std::min<double>(room, axis().width / 2.0)) - view_.start);
    };
    const Time fine = stepFor(lettering.height() * 5);
    const Time step = std::max(fine, stepFor(lettering.width(formatMoment(shown.end / fine * fine + fine, fine)) + 30));
    const QColor quiet = palette().placeholderText().color(), line = mixed(palette().base().color(), quiet, 0.35);
    painter.fillRect(0, 0, viewport()->width(), rulerHeight(), palette().window());
    painter.setPen(quiet);
    for (Time tick = (shown.start + step - 1) / step * step; tick <= shown.end; tick += step) {
        const double x = std::floor(xOf(origin_ + tick));
        const std::string text = formatMoment(tick, step);
        painter.fillRect(QRectF(x, 3, 1, rulerHeight() - 3), line);
        if (x + 4 + lettering.width(text) < viewport()->width())
            lettering.draw(painter, QRectF(x + 4, 0, 200, rulerHeight()), Qt::AlignLeft, text);
    }
}

void TimeArea::paintVeil(QPainter& painter, std::vector<TimeRange> ranges, int bottom) const {
    if (ranges.empty())
        return;
    QColor veil = palette().base().color();
    veil.setAlpha(150);
    std::ranges::sort(ranges, {}, &TimeRange::start);
    painter.save();
    painter.setClipRect(gutter(), 0, viewport()->width(), bottom);
    int left = gutter();
    const auto veilUpTo = [&](int x) { painter.fillRect(left, rulerHeight(), std::max(0, x - left), bottom, veil); };
    for (const TimeRange& range : ranges) {
        const int start = qRound(xOf(range.start)), end = std::max(start + 1, qRound(xOf(range.end)));
        veilUpTo(start);
        left = std::max(left, end);
        painter.fillRect(start, rulerHeight() - 3, end - start, 3, palette().highlight());
        for (const int edge : {start, end - 1})
            painter.fillRect(edge, rulerHeight(), 1, bottom, palette().highlight());
    }
    veilUpTo(viewport()->width());
    painter.restore();
}

} // namespace capview
