#include "views/flame/flame_view.h"

#include "views/common/viewport.h"
#include "views/common/widgets.h"
#include "views/flame/flame_painter.h"
#include "views/state/node_tooltip.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <cmath>

namespace capview {

FlameView::FlameView(SectionState& state, QWidget* parent) : QAbstractScrollArea(parent), state_(state) {
    setAccessibleName("Flame graph");
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    for (const auto signal : {&SectionState::snapshotChanged, &SectionState::lookChanged, &SectionState::searchChanged})
        connect(&state, signal, this, &FlameView::refresh);
    connect(&state, &SectionState::selectionChanged, this, &FlameView::showSelection);
    connect(&state, &SectionState::aboutToHide, this,
            [this] { state_.memory<Memory>() = {scene_.slice, from_, width_, verticalScrollBar()->value()}; });
}

void FlameView::refresh() {
    // Asleep, it must not keep the profile from before a reload alive.
    if (!isVisible() && scene_.slice && scene_.slice != state_.snapshot()->slice) {
        scene_ = {};
        widths_.reset();
    }
    if (!isVisible() || !state_.snapshot())
        return;
    const bool isNewTree = scene_.slice != state_.snapshot()->slice;
    scene_ = state_.scene();
    widths_ = {state_.snapshot(), state_.snapshot()->flameWidths.get()};
    if (isNewTree)
        fitToWindow();
    const int rowHeight = flameRowHeight(scene_.font);
    verticalScrollBar()->setRange(0,
                                  static_cast<int>(state_.snapshot()->deepest + 1) * rowHeight - viewport()->height());
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(rowHeight);
    viewport()->update();
}

void FlameView::showSelection() {
    refresh();
    const NodeId node = state_.selection().node;
    if (!isVisible() || !scene_.slice || node == kNoNode)
        return;
    setAccessibleDescription(spokenNode(scene_, node));
    if (isClicking_)
        return;
    const int rowHeight = flameRowHeight(scene_.font),
              top = static_cast<int>(scene_.slice->tree().depth[node]) * rowHeight;
    verticalScrollBar()->setValue(
        std::min(top, std::max(verticalScrollBar()->value(), top + rowHeight * 2 - viewport()->height())));
    if (const auto width = static_cast<double>((*widths_)[node]); width > 0 && boxOf(node).width() < 4) {
        const double stretch = std::min(width_, width * viewport()->width() / 60);
        setStretch(flameStart(scene_.slice->order(), *widths_, node) + (width - stretch) / 2, stretch);
    }
}

double FlameView::wholeWidth() const {
    return std::max(1.0, static_cast<double>((*widths_)[kRoot]));
}

void FlameView::setStretch(double from, double width) {
    // Past this zoom, doubles no longer tell neighbouring pixels apart.
    constexpr double kLargestZoom = 1e11;
    const double whole = wholeWidth();
    width_ = std::clamp(width, std::max(1.0, whole / kLargestZoom), whole);
    from_ = std::clamp(from, 0.0, whole - width_);

    const QScopedValueRollback setting(isSettingBar_, true);
    showStretch(*horizontalScrollBar(), from_, width_, whole);
    viewport()->update();
}

void FlameView::scrollContentsBy(int dx, int /*dy*/) {
    if (dx != 0 && !isSettingBar_)
        setStretch(startOfStretch(*horizontalScrollBar()) * wholeWidth(), width_);
    viewport()->update();
}

void FlameView::zoomAround(double factor, double x) {
    if (!widths_)
        return;
    const double along = x / viewport()->width(), kept = from_ + width_ * along;
    setStretch(from_, width_ / factor);
    setStretch(kept - width_ * along, width_);
}

void FlameView::zoomToNode(NodeId node) {
    if (widths_)
        setStretch(flameStart(scene_.slice->order(), *widths_, node), static_cast<double>((*widths_)[node]));
}

std::vector<FlameBox> FlameView::boxes() const {
    if (!widths_)
        return {};
    const int rowHeight = flameRowHeight(scene_.font), top = verticalScrollBar()->value();
    return flameBoxes(scene_.slice->order(), *widths_,
                      {from_, from_ + width_, static_cast<double>(viewport()->width()),
                       static_cast<std::uint32_t>(top / rowHeight),
                       static_cast<std::uint32_t>((top + viewport()->height()) / rowHeight)});
}

NodeId FlameView::nodeAt(QPointF point) const {
    const double depth = std::floor((point.y() + verticalScrollBar()->value()) / flameRowHeight(scene_.font));
    for (const FlameBox& box : boxes())
        if (box.depth == depth && box.left <= point.x() && point.x() < box.right)
            return box.node;
    return kNoNode;
}

QRectF FlameView::boxOf(NodeId node) const {
    const double rowHeight = flameRowHeight(scene_.font);
    for (const FlameBox& box : boxes())
        if (box.node == node)
            return {box.left, box.depth * rowHeight - verticalScrollBar()->value(), box.right - box.left, rowHeight};
    return {};
}

void FlameView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    if (widths_ && (*widths_)[kRoot] > 0)
        paintFlame(painter, scene_, boxes(), verticalScrollBar()->value(), palette());
    else if (widths_)
        paintEmptyText(painter, *this, "There is no cost to draw. Choose another thread or metric.");
}

void FlameView::resizeEvent(QResizeEvent* /*event*/) {
    refresh();
}

void FlameView::showEvent(QShowEvent* /*event*/) {
    refresh();
    if (const Memory memory = std::exchange(state_.memory<Memory>(), {});
        scene_.slice && memory.slice.lock() == scene_.slice) {
        setStretch(memory.from, memory.width);
        verticalScrollBar()->setValue(memory.scrolled);
    }
}

void FlameView::wheelEvent(QWheelEvent* event) {
    const QPoint step = event->modifiers() & Qt::ShiftModifier ? event->angleDelta().transposed() : event->angleDelta();
    if (event->modifiers() & Qt::ControlModifier)
        zoomAround(std::pow(1.3, step.y() / 120.0), event->position().x());
    else if (std::abs(step.x()) > std::abs(step.y()) && widths_)
        setStretch(from_ - step.x() * width_ / viewport()->width(), width_);
    else
        QAbstractScrollArea::wheelEvent(event);
}

void FlameView::selectAt(QPointF point) {
    const QScopedValueRollback clicking(isClicking_, true);
    if (const NodeId node = nodeAt(point); node != kNoNode)
        state_.selectNode(node);
}

void FlameView::mousePressEvent(QMouseEvent* event) {
    grip_ = event->position();
    if (event->button() == Qt::RightButton)
        selectAt(grip_);
}

void FlameView::mouseReleaseEvent(QMouseEvent* event) {
    // Nearly every drag starts on a box, so only a press that stayed in place selects.
    if (!std::exchange(isPanning_, false) && event->button() == Qt::LeftButton)
        selectAt(grip_);
    viewport()->unsetCursor();
}

void FlameView::mouseMoveEvent(QMouseEvent* event) {
    if (!widths_ || !(event->buttons() & (Qt::LeftButton | Qt::MiddleButton)))
        return;
    if (!isPanning_ && (event->position() - grip_).manhattanLength() < QApplication::startDragDistance())
        return;
    isPanning_ = true;
    viewport()->setCursor(Qt::ClosedHandCursor);
    const QPointF moved = event->position() - std::exchange(grip_, event->position());
    setStretch(from_ - moved.x() * width_ / viewport()->width(), width_);
    verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(moved.y()));
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
    const NodeId node = nodeAt(event->position());
    if (node != kNoNode && scene_.isLump(node))
        state_.openSmallerCalls(scene_.slice->tree().parent[node]);
    else
        zoomToNode(node == kNoNode ? kRoot : node);
    // Another box may be under the pointer now, which the release must not select.
    isPanning_ = true;
}

NodeId FlameView::sibling(NodeId node, int step) const {
    const CallTree& tree = scene_.slice->tree();
    if (node == kRoot)
        return node;
    const TreeOrder& order = scene_.slice->order();
    if (step > 0)
        return order.after(node) != order.after(tree.parent[node]) ? order.after(node) : node;
    NodeId before = order.nodeAt(order.rankOf(node) - 1);
    while (tree.depth[before] > tree.depth[node])
        before = tree.parent[before];
    return before == tree.parent[node] ? node : before;
}

void FlameView::keyPressEvent(QKeyEvent* event) {
    if (!widths_)
        return;
    const CallTree& tree = scene_.slice->tree();
    const NodeId node = state_.selection().node == kNoNode ? kRoot : state_.selection().node;
    const auto go = [this](NodeId target) { state_.selectNode(target, SectionState::Step::Browse); };
    switch (event->key()) {
    case Qt::Key_Up:
        return go(node == kRoot ? node : tree.parent[node]);
    case Qt::Key_Down:
        return go(tree.isLeaf(node) ? node : scene_.slice->order().next(node));
    case Qt::Key_Left:
        return go(sibling(node, -1));
    case Qt::Key_Right:
        return go(sibling(node, 1));
    case Qt::Key_Space:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return zoomToNode(node);
    case Qt::Key_Home:
        return fitToWindow();
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

bool FlameView::viewportEvent(QEvent* event) {
    if (const QNativeGestureEvent* pinch = pinchOf(*event))
        zoomAround(1 + pinch->value(), pinch->position().x());
    const auto tooltipAt = [this](QPoint point) {
        const NodeId node = nodeAt(point);
        return node == kNoNode ? QString() : nodeTooltip(scene_, node);
    };
    return answerTooltip(*event, *this, tooltipAt) || QAbstractScrollArea::viewportEvent(event);
}

} // namespace capview
