#pragma once

#include <QPainter>

namespace capview {

/// A small triangle in the pen's colour, which points right or, if what it folds is open, down.
inline void paintFoldMark(QPainter& painter, QPointF centre, bool isOpen) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(painter.pen().color());
    painter.setPen(Qt::NoPen);
    painter.translate(centre);
    painter.rotate(isOpen ? 90 : 0);
    painter.drawPolygon(QPolygonF{{-2, -3.5}, {3, 0}, {-2, 3.5}});
    painter.restore();
}

} // namespace capview
