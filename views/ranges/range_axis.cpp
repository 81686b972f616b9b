#include "views/ranges/range_axis.h"

#include "views/common/colour_scale.h"
#include "views/common/lettering.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace capview {
namespace {

constexpr int kLastDecade = 2, kLeastDecade = -9;
constexpr double kGrip = 6, kSideMargin = 22;

} // namespace

RangeAxis::RangeAxis(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setAccessibleName("Ranges on a logarithmic axis");
    setToolTip("Click a range to select it, or use the arrow keys. Drag a bound to move it.");
}

void RangeAxis::setRanges(const ColourRanges& ranges, std::size_t selected) {
    ranges_ = ranges;
    selected_ = selected;
    // The axis holds still under a drag.
    if (!dragged_)
        firstDecade_ = std::clamp(static_cast<int>(std::floor(std::log10(ranges.above(0) / 2))), kLeastDecade, -1);
    setAccessibleDescription(ColourScale(ranges).legend()[selected].label);
    update();
}

QSize RangeAxis::sizeHint() const {
    return {fontMetrics().height() * 32, fontMetrics().height() * 5};
}

QRectF RangeAxis::bar() const {
    return QRectF(rect()).adjusted(kSideMargin, 6, -kSideMargin, -fontMetrics().height() - 12);
}

double RangeAxis::xOf(double percent) const {
    const double decades = percent > 0 ? std::max(0.0, std::log10(percent) - firstDecade_) : 0;
    return std::round(bar().left() + bar().width() * decades / (kLastDecade - firstDecade_));
}

double RangeAxis::percentAt(double x) const {
    const double along = std::clamp((x - bar().left()) / bar().width(), 0.0, 1.0);
    return std::pow(10, firstDecade_ + along * (kLastDecade - firstDecade_));
}

std::size_t RangeAxis::boundAt(double x) const {
    std::size_t nearest = 0;
    double distance = kGrip;
    for (std::size_t index = 1; index < ranges_.size(); ++index) {
        if (const double away = std::abs(xOf(ranges_.below(index)) - x); away <= distance) {
            distance = away;
            nearest = index;
        }
    }
    return nearest;
}

void RangeAxis::paintTicks(QPainter& painter) const {
    const Lettering& lettering = Lettering::of(font());
    const double top = bar().bottom() + 4;
    painter.setPen(palette().placeholderText().color());
    for (int decade = firstDecade_; decade <= kLastDecade; ++decade) {
        const double power = std::pow(10, decade);
        for (int step = 1; step < (decade < kLastDecade ? 10 : 2); ++step)
            painter.fillRect(QRectF(xOf(step * power), top, 1, step == 1 ? 6 : 3), painter.pen().color());
        lettering.draw(painter, {xOf(power) - 50, top + 7, 100, lettering.height()}, Qt::AlignHCenter,
                       formatBound(power) + " %");
    }
}

void RangeAxis::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Lettering& lettering = Lettering::of(font());
    const std::vector<Swatch> swatches = ColourScale(ranges_).legend();
    const auto rectOf = [this](std::size_t index) {
        return QRectF(QPointF(xOf(ranges_.below(index)), bar().top()),
                      QPointF(xOf(ranges_.above(index)), bar().bottom()));
    };
    for (std::size_t index = 0; index < ranges_.size(); ++index) {
        painter.fillRect(rectOf(index), swatches[index].colour);
        painter.setPen(swatches[index].text);
        if (const std::string label = swatches[index].label.toStdString();
            lettering.width(label) + 8 < rectOf(index).width())
            lettering.draw(painter, rectOf(index), Qt::AlignHCenter, label);
    }
    paintTicks(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(hasFocus() ? palette().highlight() : palette().text(), 2));
    painter.drawRoundedRect(rectOf(selected_).adjusted(0, -2, 0, 2), 2, 2);
    painter.setPen(palette().text().color());
    painter.setBrush(palette().base());
    for (std::size_t index = 1; index < ranges_.size(); ++index)
        painter.drawRoundedRect(QRectF(xOf(ranges_.below(index)) - 3.5, bar().center().y() - 10, 7, 20), 3, 3);
}

void RangeAxis::mousePressEvent(QMouseEvent* event) {
    dragged_ = boundAt(event->position().x());
    if (!dragged_)
        emit selected(ranges_.indexOf(percentAt(event->position().x())));
}

void RangeAxis::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    setCursor(dragged_ || boundAt(x) ? Qt::SplitHCursor : Qt::ArrowCursor);
    const double percent = QString::number(percentAt(x), 'g', 2).toDouble();
    if (dragged_ && percent > ranges_.below(dragged_ - 1) && percent < ranges_.above(dragged_))
        emit boundDragged(dragged_, percent);
}

void RangeAxis::mouseReleaseEvent(QMouseEvent* /*event*/) {
    dragged_ = 0;
    setRanges(ranges_, selected_);
}

void RangeAxis::keyPressEvent(QKeyEvent* event) {
    const bool down = event->key() == Qt::Key_Left || event->key() == Qt::Key_Down;
    const bool up = event->key() == Qt::Key_Right || event->key() == Qt::Key_Up;
    if (down || up)
        emit selected(down ? std::max<std::size_t>(selected_, 1) - 1 : std::min(selected_ + 1, ranges_.size() - 1));
    else
        QWidget::keyPressEvent(event);
}

} // namespace capview
