#include "views/tree/minimap.h"

#include "views/tree/tree_raster.h"

#include <QMouseEvent>
#include <QPainter>

namespace capview {

Minimap::Minimap(const TreeContent& content, QWidget* parent) : QWidget(parent), content_(content) {
    setAccessibleName("Map of the whole tree");
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Minimap::redraw() {
    picture_ = {};
    update();
}

void Minimap::setCellsInView(const QRectF& cells) {
    cells_ = cells;
    update();
}

TreeCamera Minimap::camera() const {
    constexpr double kMargin = 5, kWidestCell = 160, kTallestCell = 8;
    const TreeLayout& layout = content_.layout();
    const QSizeF pitch(std::min(kWidestCell, (width() - 2 * kMargin) / layout.size().width()),
                       std::min(kTallestCell, (height() - 2 * kMargin) / layout.size().height()));
    return {.isClassic = content_.scene().isClassic, .scale = 0, .leastPitch = pitch, .origin = {kMargin, kMargin}};
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    const TreeCamera map = camera();
    if (picture_.size() != size())
        picture_ = rasterOf(content_, map, size(), palette().window().color());
    QPainter painter(this);
    painter.drawImage(0, 0, picture_);
    painter.setPen(palette().mid().color());
    painter.drawRect(rect().adjusted(0, 0, -1, -1));

    QRectF frame(map.pointOf(cells_.topLeft()), map.pointOf(cells_.bottomRight()));
    frame.setSize(frame.size().expandedTo({3, 3}));
    QColor tint = palette().highlight().color();
    painter.setPen(tint);
    tint.setAlpha(30);
    painter.setBrush(tint);
    painter.drawRect((frame & QRectF(rect().adjusted(1, 1, -2, -2))).toRect());
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    emit cellChosen(camera().cellAt(event->position()));
}

void Minimap::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

} // namespace capview
