#include "views/graph/graph_canvas.h"

#include "model/text/units.h"
#include "views/common/text.h"
#include "views/common/viewport.h"
#include "views/common/widgets.h"
#include "views/graph/graph_painter.h"

#include <QApplication>
#include <QMouseEvent>
#include <QScrollBar>

#include <cmath>

namespace capview {

GraphCanvas::GraphCanvas(SectionState& state) : state_(state) {
    setAccessibleName("Call graph");
    setScene(new QGraphicsScene(this));
    setFrameShape(NoFrame);
    setDragMode(ScrollHandDrag);
    setViewportUpdateMode(FullViewportUpdate);
    for (const auto signal :
         {&SectionState::lookChanged, &SectionState::searchChanged, &SectionState::selectionChanged})
        connect(&state, signal, viewport(), qOverload<>(&QWidget::update));
}

void GraphCanvas::showGraph(std::shared_ptr<const DrawnGraph> graph) {
    constexpr double kMargin = GraphLayout::kMargin, kLeastReadable = 0.75;
    graph_ = std::move(graph);
    message_.clear();
    setSceneRect(QRectF({}, graph_->layout.size).adjusted(-kMargin, -kMargin, kMargin, kMargin));
    zoomTo(std::max(fittingScale(), kLeastReadable * fullScale()), {});
    const std::vector<FunctionCost>& boxes = graph_->excerpt.boxes;
    std::size_t middle = graph_->excerpt.boxOf(state_.selection().function);
    if (middle == boxes.size())
        middle = std::ranges::max_element(boxes, {}, &FunctionCost::self) - boxes.begin();
    centerOn(graph_->layout.boxes[middle].center());
}

void GraphCanvas::showMessage(const QString& message) {
    graph_.reset();
    message_ = message;
    setSceneRect(0, 0, 1, 1);
    viewport()->update();
}

double GraphCanvas::fullScale() const {
    return QFontInfo(state_.look().tree.font).pixelSize() / GraphLayout::kEm;
}

double GraphCanvas::fittingScale() const {
    const QSizeF room = maximumViewportSize().shrunkBy({2, 2, 2, 2}).expandedTo({1, 1});
    return std::min({room.width() / sceneRect().width(), room.height() / sceneRect().height(), fullScale()});
}

void GraphCanvas::zoomTo(double scale, QPoint around) {
    constexpr double kLargest = 2.5;
    const QPointF place = mapToScene(around);
    scale = std::clamp(scale, std::min(fittingScale(), 0.3), kLargest * fullScale());
    setTransform(QTransform::fromScale(scale, scale));
    centerOn(place + (QRectF(viewport()->rect()).center() - around) / scale);
    viewport()->update();
}

QRectF GraphCanvas::boxOf(FunctionId function) const {
    const std::size_t box = graph_ ? graph_->excerpt.boxOf(function) : 0;
    return graph_ && box < graph_->layout.boxes.size() ? viewportTransform().mapRect(graph_->layout.boxes[box])
                                                       : QRectF();
}

void GraphCanvas::reveal(FunctionId function) {
    const QRectF box = boxOf(function);
    if (box.isEmpty())
        return;
    setAccessibleDescription(toQString(state_.snapshot()->slice->nameOfFunction(function)));
    if (!QRectF(viewport()->rect()).contains(box))
        centerOn(mapToScene(box.center().toPoint()));
}

const FunctionCost* GraphCanvas::boxAt(QPoint point) const {
    for (std::size_t box = 0; graph_ && box < graph_->layout.boxes.size(); ++box)
        if (graph_->layout.boxes[box].contains(mapToScene(point)))
            return &graph_->excerpt.boxes[box];
    return nullptr;
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), palette().base());
    if (graph_)
        return paintGraph(painter, *graph_, state_.scene(), viewportTransform(), viewport()->rect(), palette());
    paintEmptyText(painter, *this, message_);
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
    if (event->modifiers() & Qt::ControlModifier)
        return zoomTo(transform().m11() * std::pow(1.15, event->angleDelta().y() / 120.0), event->position().toPoint());
    const QPoint step = scrollStepOf(*event);
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - step.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - step.y());
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
    pressed_ = event->pos();
    if (const FunctionCost* box = boxAt(pressed_); box && event->button() == Qt::RightButton)
        emit chosen(box->function, SectionState::Step::Jump);
    QGraphicsView::mousePressEvent(event);
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
    QGraphicsView::mouseReleaseEvent(event);
    const bool isClick = (event->pos() - pressed_).manhattanLength() < QApplication::startDragDistance();
    if (const FunctionCost* box = boxAt(event->pos()); box && isClick && event->button() == Qt::LeftButton)
        emit chosen(box->function, SectionState::Step::Jump);
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    // Its release may come over another graph, and is no click on that.
    pressed_ = {-100, -100};
    if (const FunctionCost* box = boxAt(event->pos())) {
        emit chosen(box->function, SectionState::Step::Jump);
        emit activated();
    }
}

std::size_t GraphCanvas::boxTowards(int key, std::size_t from) const {
    const auto& [excerpt, layout] = *graph_;
    if (key == Qt::Key_Home || from == excerpt.boxes.size())
        return 0;
    std::size_t best = from;
    double bestScore = -std::numeric_limits<double>::infinity();
    const auto offer = [&](std::size_t box, double score) {
        if (box != from && score > bestScore)
            std::tie(best, bestScore) = std::pair(box, score);
    };
    for (const GraphExcerpt::Arc& arc : excerpt.arcs)
        if ((key == Qt::Key_Left && arc.callee == from) || (key == Qt::Key_Right && arc.caller == from))
            offer(key == Qt::Key_Left ? arc.caller : arc.callee, static_cast<double>(arc.cost));
    for (std::size_t box = 0; box < layout.boxes.size(); ++box) {
        const QPointF way = layout.boxes[box].center() - layout.boxes[from].center();
        if ((key == Qt::Key_Up && way.y() < -1) || (key == Qt::Key_Down && way.y() > 1))
            offer(box, -std::abs(way.y()) - 10 * std::abs(way.x()));
    }
    return best;
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = graph_ ? event->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        emit activated();
    } else if (key == Qt::Key_Home || (key >= Qt::Key_Left && key <= Qt::Key_Down)) {
        const GraphExcerpt& excerpt = graph_->excerpt;
        emit chosen(excerpt.boxes[boxTowards(key, excerpt.boxOf(state_.selection().function))].function,
                    SectionState::Step::Browse);
    } else {
        QGraphicsView::keyPressEvent(event);
    }
}

QString GraphCanvas::tooltipOf(const FunctionCost& box) const {
    const Slice& slice = *state_.snapshot()->slice;
    QString html = nameHeading(slice.nameOfFunction(box.function));
    for (const auto& [label, cost] : {std::pair{"<br>Self: ", box.shownSelf()}, {"<br>Total: ", box.shownTotal()}})
        html += label + escaped(formatCostWithUnit(cost, slice.metric()) + ", " + formatShare(slice.share(cost)));
    return "<qt>" + html + (box.calls == kUnknown ? "" : "<br>" + escaped(counted(box.calls, "call"))) + "</qt>";
}

bool GraphCanvas::viewportEvent(QEvent* event) {
    if (const QNativeGestureEvent* pinch = pinchOf(*event))
        zoomTo(transform().m11() * (1 + pinch->value()), pinch->position().toPoint());
    // The scene has no items, and so neither tooltips nor a menu.
    if (event->type() == QEvent::ContextMenu) {
        event->ignore();
        return false;
    }
    const auto tooltipAt = [this](QPoint point) {
        const FunctionCost* box = boxAt(point);
        return box ? tooltipOf(*box) : QString();
    };
    return answerTooltip(*event, *this, tooltipAt) || QGraphicsView::viewportEvent(event);
}

} // namespace capview
