#include "views/common/legend.h"

#include "views/common/lettering.h"

#include <QPainter>

#include <cmath>

namespace capview {
namespace {

constexpr int kMargin = 2;

double entryWidth(const Swatch& entry, const QFont& font) {
    const Lettering& lettering = Lettering::of(font);
    return std::ceil(lettering.width(entry.label.toStdString()) + lettering.height() * 0.7);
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
    double width = 0;
    for (const Swatch& entry : entries)
        width += entryWidth(entry, font);
    return width;
}

void Legend::paint(QPainter& painter, QRectF rect, const std::vector<Swatch>& entries, const QFont& font) {
    // Short of room, the colours all stay and the labels go.
    const double squeeze = std::min(1.0, rect.width() / widthOf(entries, font));
    const bool hasLabels = std::ranges::all_of(entries, [&](const Swatch& entry) {
        return Lettering::of(font).width(entry.label.toStdString()) + 2 < entryWidth(entry, font) * squeeze;
    });
    for (const Swatch& entry : entries) {
        rect.setWidth(entryWidth(entry, font) * squeeze);
        painter.fillRect(rect.adjusted(0, 0, -1, 0), entry.colour);
        painter.setPen(entry.text);
        if (hasLabels)
            Lettering::of(font).draw(painter, rect, Qt::AlignHCenter, entry.label.toStdString());
        rect.moveLeft(rect.right());
    }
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
