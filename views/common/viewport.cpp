#include "views/common/viewport.h"

#include <QPainter>
#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>

namespace capview {
namespace {

constexpr double kBarSteps = 1e9;

} // namespace

void paintEmptyText(QPainter& painter, const QAbstractScrollArea& view, const QString& text) {
    painter.setPen(view.palette().placeholderText().color());
    painter.drawText(view.viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

bool answerTooltip(const QEvent& event, const QAbstractScrollArea& view, const std::function<QString(QPoint)>& textAt) {
    if (event.type() != QEvent::ToolTip)
        return false;
    const auto& help = static_cast<const QHelpEvent&>(event);
    QToolTip::showText(help.globalPos(), textAt(help.pos()), view.viewport());
    return true;
}

QPoint scrollStepOf(const QWheelEvent& event) {
    const QPoint step = event.pixelDelta().isNull() ? event.angleDelta() : event.pixelDelta();
    return event.modifiers() & Qt::ShiftModifier ? step.transposed() : step;
}

void showStretch(QScrollBar& bar, double from, double length, double whole) {
    const auto steps = [whole](double part) { return qRound(part / whole * kBarSteps); };
    bar.setRange(0, steps(whole - length));
    bar.setPageStep(std::max(1, steps(length)));
    bar.setSingleStep(std::max(1, bar.pageStep() / 20));
    bar.setValue(steps(from));
}

double startOfStretch(const QScrollBar& bar) {
    return bar.value() / kBarSteps;
}

} // namespace capview
