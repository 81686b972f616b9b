#include "views/tree/tree_canvas.h"

#include "views/common/widgets.h"
#include "views/tree/minimap.h"
#include "views/tree/tree_painter.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <cmath>

namespace capview {
namespace {

constexpr double kMargin = TreeCamera::kMargin;

QPointF clamped(QPointF point, const QRectF& bounds) {
    return {std::clamp(point.x(), bounds.left(), bounds.right()), std::clamp(point.y(), bounds.top(), bounds.bottom())};
}

/// How far to move the stretch from `from` to `to` so that it lies within `room`; its start matters most.
double shiftInto(double from, double to, double room) {
    return std::max(std::min(0.0, room - kMargin - to), kMargin - from);
}

} // namespace

TreeCanvas::TreeCanvas(QWidget* parent) : QAbstractScrollArea(parent), minimap_(new Minimap(content_, viewport())) {
    setFrameShape(NoFrame);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    minimap_->hide();
    connect(minimap_, &Minimap::cellChosen, this, [this](QPointF cell) {
        scrollToOrigin(camera_.origin + QRectF(viewport()->rect()).center() - camera_.pointOf(cell));
    });
}

QRectF TreeCanvas::boxOf(NodeId node) const {
    if (content_.isEmpty() || !content_.layout().isVisible(node))
        return {};
    return camera_.box(content_.tree().depth[node], content_.layout().rowOf(node));
}

NodeId TreeCanvas::nodeAt(QPointF point) const {
    const QPointF cell = camera_.cellAt(point);
    if (content_.isEmpty() || cell.x() < 0 || cell.y() < 0 || cell.x() >= content_.layout().columnCount() ||
        cell.y() >= content_.layout().rowCount())
        return kNoNode;
    const auto column = static_cast<std::uint32_t>(cell.x());
    if (!camera_.isDense()) {
        const NodeId node = content_.layout().nodeAt(column, static_cast<std::uint32_t>(cell.y()));
        return node != kNoNode && boxOf(node).contains(point) ? node : kNoNode;
    }
    // The picture shows the costliest of the boxes under the pointer, so that is the one meant.
    const double reach = 2 / camera_.pitch().height();
    const CellSpan rows = CellSpan::within(cell.y() - reach, cell.y() + reach, content_.layout().rowCount());
    const std::vector<Cost>& total = content_.scene().slice->costs().total;
    NodeId best = kNoNode;
    for (const TreeLayout::Box& box : content_.layout().columnFrom(column, rows.first)) {
        if (box.row >= rows.last)
            break;
        if (best == kNoNode || total[box.node] > total[best])
            best = box.node;
    }
    return best;
}

QSizeF TreeCanvas::room() const {
    return QSizeF(maximumViewportSize()).shrunkBy({kMargin, kMargin, kMargin, kMargin}).expandedTo({1, 1});
}

QSizeF TreeCanvas::extent() const {

    return {content_.layout().columnCount() * camera_.pitch().width(),
            content_.layout().rowCount() * camera_.pitch().height()};
}

double TreeCanvas::fittingScale() const {
    return std::min(room().width() / content_.layout().columnCount() / camera_.fullPitch().width(),
                    room().height() / content_.layout().rowCount() / camera_.fullPitch().height());
}

void TreeCanvas::setScale(double scale) {
    const QSizeF fitting(room().width() / content_.layout().columnCount(),
                         room().height() / content_.layout().rowCount());
    camera_.em = QFontInfo(content_.scene().font).pixelSize();
    camera_.leastPitch =
        fitting.boundedTo({camera_.fullPitch().width() * 0.3, camera_.fullPitch().height() * TreeCamera::kSmallScale});
    camera_.scale =
        std::clamp(scale, std::clamp(fittingScale(), 1e-12, TreeCamera::kSmallScale), TreeCamera::kLargestScale);
}

void TreeCanvas::zoomTo(double scale, QPointF around) {
    if (content_.isEmpty())
        return;
    const QPointF cell =
        clamped(camera_.cellAt(around), QRectF(0, 0, content_.layout().columnCount(), content_.layout().rowCount()));
    const QPointF point = camera_.pointOf(cell);
    setScale(scale);
    camera_.pin(cell, point);
    cameraChanged();
}

void TreeCanvas::fitToWindow() {
    if (content_.isEmpty())
        return;
    setScale(std::min(fittingScale(), 1.0));
    camera_.origin = {kMargin, kMargin};
    cameraChanged();
}

void TreeCanvas::frameColumns(std::uint32_t columns) {
    constexpr double kLeastReadable = 0.5;
    setScale(1);
    // If not half of them would fit even so, short names buy nothing.
    const double fitting = room().width() / columns / camera_.fullPitch().width();
    setScale(fitting < kLeastReadable / 2 ? TreeCamera::kLeastFullScale : std::clamp(fitting, kLeastReadable, 1.0));
    camera_.origin = {kMargin, kMargin};
    cameraChanged();
}

void TreeCanvas::contentChanged() {
    setScale(camera_.scale);
    minimap_->redraw();
    cameraChanged();
}

void TreeCanvas::pin(NodeId node, QPointF corner) {
    camera_.origin += corner - boxOf(content_.shownFor(node)).topLeft();
    cameraChanged();
}

void TreeCanvas::scrollTo(NodeId node) {
    const QRectF box = boxOf(content_.shownFor(node));
    const QRectF view = viewport()->rect();
    if (view.contains(box) && !(minimap_->isVisible() && box.intersects(minimap_->geometry())))
        return;
    // A box from far away comes to the middle, where its callers and callees show too.
    if (!view.adjusted(-box.width(), -box.height(), box.width(), box.height()).intersects(box)) {
        camera_.origin = clamped(camera_.origin + view.center() - box.center(), snugOrigins());
    } else {
        camera_.origin +=
            {shiftInto(box.left(), box.right(), view.width()), shiftInto(box.top(), box.bottom(), view.height())};
    }
    if (const QRectF moved = boxOf(content_.shownFor(node));
        minimap_->isVisible() && moved.intersects(minimap_->geometry()))
        camera_.origin.rx() += shiftInto(moved.left(), moved.right(), minimap_->x());
    cameraChanged();
}

void TreeCanvas::restore(const TreeCamera& camera) {
    camera_ = camera;
    cameraChanged();
}

void TreeCanvas::settle() {
    camera_.origin = clamped(camera_.origin, snugOrigins());
    cameraChanged();
}

QRectF TreeCanvas::snugOrigins() const {
    const QSizeF overhang = extent() - room();
    const double bar = verticalScrollBar()->sizeHint().width();
    const auto furthest = [bar](double excess) { return kMargin - (excess > 0.5 ? excess + bar : 0); };
    return {QPointF(furthest(overhang.width()), furthest(overhang.height())), QPointF(kMargin, kMargin)};
}

QRectF TreeCanvas::scrollableOrigins() const {
    const QRectF snug = snugOrigins();
    const QPointF origin = camera_.origin;
    return {QPointF(std::min(snug.left(), origin.x()), std::min(snug.top(), origin.y())),
            QPointF(std::max(snug.right(), origin.x()), std::max(snug.bottom(), origin.y()))};
}

void TreeCanvas::scrollToOrigin(QPointF origin) {
    camera_.origin = clamped(origin, scrollableOrigins());
    cameraChanged();
}

void TreeCanvas::cameraChanged() {
    if (!verticalScrollBar()->isSliderDown() && !horizontalScrollBar()->isSliderDown()) {
        const QScopedValueRollback setting(isSettingBars_, true);
        const QRectF origins = scrollableOrigins();
        originAtBarStart_ = origins.bottomRight();
        // Scroll bars count in int, and a large tree has more pixels than that.
        pixelsPerBarStep_ = std::max({1.0, origins.width() / 1e9, origins.height() / 1e9});
        const auto setBar = [this](QScrollBar* bar, double range, double page, double value) {
            bar->setRange(0, qRound(range / pixelsPerBarStep_));
            bar->setPageStep(qRound(page / pixelsPerBarStep_));
            bar->setSingleStep(qRound(camera_.em * 3));
            bar->setValue(qRound(value / pixelsPerBarStep_));
        };
        const QPointF scrolled = originAtBarStart_ - camera_.origin;
        setBar(horizontalScrollBar(), origins.width(), room().width(), scrolled.x());
        setBar(verticalScrollBar(), origins.height(), room().height(), scrolled.y());
    }
    const QRect view = viewport()->rect();
    const QSize map = QSize(view.width() / 7, view.height() / 3).boundedTo({170, 190});
    minimap_->setGeometry(QRect(QPoint(view.right() - map.width() - 8, view.bottom() - map.height() - 8), map));
    minimap_->setVisible(map.height() > 40 &&
                         (extent().width() > view.width() * 1.2 || extent().height() > view.height() * 1.2));
    minimap_->setCellsInView({camera_.cellAt({0, 0}), camera_.cellAt(view.bottomRight())});
    viewport()->update();
    emit cameraMoved();
}

void TreeCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    if (content_.isEmpty())
        painter.fillRect(viewport()->rect(), palette().base());
    else
        paintTree(painter, content_, camera_, viewport()->size(), palette());
}

void TreeCanvas::resizeEvent(QResizeEvent* /*event*/) {
    if (!content_.isEmpty())
        zoomTo(camera_.scale, {0, 0});
}

void TreeCanvas::scrollContentsBy(int /*dx*/, int /*dy*/) {
    if (!isSettingBars_)
        scrollToOrigin(originAtBarStart_ -
                       QPointF(horizontalScrollBar()->value(), verticalScrollBar()->value()) * pixelsPerBarStep_);
}

void TreeCanvas::wheelEvent(QWheelEvent* event) {
    if (content_.isEmpty())
        return;
    if (event->modifiers() & Qt::ControlModifier) {
        // Notches go further where there is nothing to read and a long way to go.
        zoomTo(camera_.scale * std::pow(camera_.isDense() ? 1.6 : 1.15, event->angleDelta().y() / 120.0),
               event->position());
        return;
    }
    const QPointF step = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
    scrollToOrigin(camera_.origin + (event->modifiers() & Qt::ShiftModifier ? step.transposed() : step));
}

void TreeCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::RightButton && !content_.isEmpty())
        grip_ = event->position();
}

void TreeCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!grip_ || (!isPanning_ && (event->position() - *grip_).manhattanLength() < QApplication::startDragDistance()))
        return;
    isPanning_ = true;
    viewport()->setCursor(Qt::ClosedHandCursor);
    // Some of the tree always stays in view.
    const QPointF kept(kMargin * 4, kMargin * 4);
    const QRectF origins(kept - QPointF(extent().width(), extent().height()) - QPointF(kMargin, kMargin) * 2,
                         QPointF(viewport()->width(), viewport()->height()) - kept);
    camera_.origin =
        clamped(camera_.origin + event->position() - *std::exchange(grip_, event->position()), origins.normalized());
    cameraChanged();
}

void TreeCanvas::mouseReleaseEvent(QMouseEvent* /*event*/) {
    grip_.reset();
    isPanning_ = false;
    viewport()->unsetCursor();
}

bool TreeCanvas::viewportEvent(QEvent* event) {
    if (const QNativeGestureEvent* pinch = pinchOf(*event))
        zoomTo(camera_.scale * (1 + pinch->value()), pinch->position());
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace capview
