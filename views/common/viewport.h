#pragma once

#include <QAbstractScrollArea>

#include <functional>

namespace capview {

// What the views that scroll have in common.

/// Says in the middle why there is nothing else to see.
void paintEmptyText(QPainter& painter, const QAbstractScrollArea& view, const QString& text);

/// Answers a request for a tooltip. False for any other event.
bool answerTooltip(const QEvent& event, const QAbstractScrollArea& view, const std::function<QString(QPoint)>& textAt);

/// In pixels. Shift turns it sideways.
QPoint scrollStepOf(const QWheelEvent& event);

/// Has a scroll bar show a stretch of a whole that may be too long for its ints.
void showStretch(QScrollBar& bar, double from, double length, double whole);
/// Where that stretch starts now, from 0 to 1.
double startOfStretch(const QScrollBar& bar);

} // namespace capview
