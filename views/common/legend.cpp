#include "views/common/legend.h"

#include "views/common/lettering.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace capview {
namespace {

constexpr int kMargin = 2;

using Label = QString Swatch::*;

double labelsWidth(const std::vector<Swatch>& entries, Label label, const QFont& font) {
    double width = 0;
    for (const Swatch& entry : entries)
        width += Lettering::of(font).width((entry.*label).toStdString());
    return width;
}

} // namespace

Legend::Legend(QWidget* parent) : QAbstractButton(parent) {
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    setAccessibleName("Colour ranges");
}

void Legend::setScale(const ColourScale& scale) {
    entries_ = scale.legend();
    updateGeometry();
    update();
}

QSize Legend::sizeHint() const {
    return {static_cast<int>(widthOf(entries_, font())) + 2 * kMargin, fontMetrics().height() + 2 + 2 * kMargin};
}

double Legend::widthOf(const std::vector<Swatch>& entries, const QFont& font) {
    return std::ceil(labelsWidth(entries, &Swatch::label, font) +
                     static_cast<double>(entries.size()) * Lettering::of(font).height() * 0.7);
}

void Legend::paint(QPainter& painter, QRectF rect, const std::vector<Swatch>& entries, const QFont& font) {
    // Short of room, the labels get brief and then go. The colours all stay.
    constexpr double kLeastPadding = 4;
    const Lettering& lettering = Lettering::of(font);
    const double room = std::min(rect.width(), widthOf(entries, font));
    const auto paddingWith = [&](Label label) {
        return (room - labelsWidth(entries, label, font)) / static_cast<double>(entries.size());
    };
    const Label label = paddingWith(&Swatch::label) >= kLeastPadding ? &Swatch::label : &Swatch::briefLabel;
    const double padding = paddingWith(label);
    const bool hasLabels = padding >= kLeastPadding;
    for (const Swatch& entry : entries) {
        const std::string text = hasLabels ? (entry.*label).toStdString() : "";
        rect.setWidth(hasLabels ? lettering.width(text) + padding : room / static_cast<double>(entries.size()));
        painter.fillRect(
            QRectF(QPointF(std::round(rect.left()), rect.top()), QPointF(std::round(rect.right()) - 1, rect.bottom())),
            entry.colour);
        painter.setPen(entry.text);
        lettering.draw(painter, rect, Qt::AlignHCenter, text);
        rect.moveLeft(rect.right());
    }
}

bool Legend::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || width() >= sizeHint().width())
        return QAbstractButton::event(event);
    QString html = "<qt>" + toolTip() + "<table cellpadding=3><tr>";
    for (const Swatch& entry : entries_)
        html += QString("<td style='white-space:pre; background:%1; color:%2'>%3</td>")
                    .arg(entry.colour.name(), entry.text.name(), entry.label.toHtmlEscaped());
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), html + "</tr></table></qt>", this);
    return true;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paint(painter, rect().adjusted(kMargin, kMargin, -kMargin, -kMargin), entries_, font());
    if (hasFocus()) {
        painter.setPen(palette().highlight().color());
        painter.drawRect(rect().adjusted(0, 0, -1, -1));
    }
}

} // namespace capview
