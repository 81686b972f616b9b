#include "views/tree/tree_canvas.h"

#include "views/common/viewport.h"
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

TreeCanvas::TreeCanvas(QWidget* parent) : QAbstractScrollArea(parent), minimap_(new Minimap(content_, this)) {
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
    return camera_.box(content_.layout().cellsOf(node));
}

NodeId TreeCanvas::nodeAt(QPointF point) const {
    if (content_.isEmpty())
        return kNoNode;
    const TreeLayout& layout = content_.layout();
    const QPointF reach(0, camera_.isDense() ? 2 : 0);
    const QRectF cells = camera_.cellsIn({point - reach, point + reach});
    const CellSpan columns = layout.columnsIn(cells), rows = layout.rowsIn(cells);
    if (columns.first >= columns.last)
        return kNoNode;
    const std::vector<Cost>& total = content_.scene().slice->costs().total;
    NodeId best = kNoNode;
    for (const TreeLayout::Box& box : layout.columnFrom(columns.first, rows.first)) {
        if (box.row >= rows.last)
            break;
        const QRectF rect = camera_.box(layout.cellsOf(columns.first, box));
        if (camera_.isDense()) {
            // The picture shows the costliest of the boxes under the pointer, so that is the one meant.
            if (rect.bottom() >= point.y() - reach.y() && (best == kNoNode || total[box.node] > total[best]))
                best = box.node;
        } else if (rect.contains(point)) {
            const BoxSharing::Run* run = layout.sharing().runOf(box.node);
            for (std::size_t line = 0; run && line < run->lineCount(); ++line)
                if (camera_.partOf(rect, line, run->lineCount()).contains(point))
                    return run->callOn(line);
            return box.node;
        }
    }
    return best;
}

QSizeF TreeCanvas::room() const {
    return QSizeF(maximumViewportSize()).shrunkBy({kMargin, kMargin, kMargin, kMargin}).expandedTo({1, 1});
}

QSizeF TreeCanvas::extent() const {
    return {content_.layout().size().width() * camera_.pitch().width(),
            content_.layout().size().height() * camera_.pitch().height()};
}

double TreeCanvas::fittingScale() const {
    return std::min(room().width() / content_.layout().size().width() / camera_.fullPitch().width(),
                    room().height() / content_.layout().size().height() / camera_.fullPitch().height());
}

void TreeCanvas::setScale(double scale) {
    const QSizeF fitting(room().width() / content_.layout().size().width(),
                         room().height() / content_.layout().size().height());
    camera_.em = QFontInfo(content_.scene().font).pixelSize();
    camera_.isClassic = content_.scene().isClassic;
    camera_.leastPitch =
        fitting.boundedTo({camera_.fullPitch().width() * 0.3, camera_.fullPitch().height() * TreeCamera::kSmallScale});
    camera_.scale =
        std::clamp(scale, std::clamp(fittingScale(), 1e-12, TreeCamera::kSmallScale), TreeCamera::kLargestScale);
}

void TreeCanvas::zoomTo(double scale, QPointF around) {
    if (content_.isEmpty())
        return;
    const QPointF cell = clamped(camera_.cellAt(around),
                                 QRectF(0, 0, content_.layout().size().width(), content_.layout().size().height()));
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

void TreeCanvas::framePath(NodeId kept, NodeId end) {
    const TreeLayout& layout = content_.layout();
    const std::uint32_t keptColumn = layout.columnOf(layout.shownFor(kept));
    const std::uint32_t endColumn = std::max(keptColumn, layout.columnOf(layout.shownFor(end)));
    setScale(1);
    placeMinimap();
    const double fitting =
        (room().width() + camera_.gap().width()) / layout.leftOf(endColumn + 1) / camera_.pitch().width();
    // Smaller text is worth it only if the whole path then fits.
    if (fitting < 1 && fitting >= (camera_.isClassic ? TreeCamera::kLeastFullScale : 0.85))
        setScale(fitting * 0.999);
    const auto fit = [&](std::uint32_t first, std::uint32_t last) {
        return camera_.box({0, 0, layout.leftOf(last + 1) - layout.leftOf(first), 1}).width() <= room().width();
    };
    std::uint32_t first = 0;
    while (first < keptColumn && !fit(first, endColumn) && (first + 1 < keptColumn || !fit(first, keptColumn)))
        ++first;
    camera_.origin = {kMargin - layout.leftOf(first) * camera_.pitch().width(), kMargin};
    const QRectF box = boxOf(content_.layout().shownFor(kept));
    camera_.origin.ry() += std::min(0.0, room().height() - box.bottom());
    cameraChanged();
}

void TreeCanvas::showSelected(Selection selection) {
    content_.select(selection);
    viewport()->update();
}

void TreeCanvas::showArranged(std::shared_ptr<const Arrangement> arrangement) {
    content_.show(std::move(arrangement));
    setScale(camera_.scale);
    minimap_->redraw();
    cameraChanged();
}

void TreeCanvas::pin(NodeId node, QPointF corner) {
    camera_.origin += corner - boxOf(content_.layout().shownFor(node)).topLeft();
    cameraChanged();
}

void TreeCanvas::scrollTo(NodeId node) {
    const QRectF box = boxOf(content_.layout().shownFor(node));
    const QRectF view = viewport()->rect();
    if (view.contains(box))
        return;
    // A box from far away comes to the middle, where its callers and callees show too.
    if (!view.adjusted(-box.width(), -box.height(), box.width(), box.height()).intersects(box)) {
        camera_.origin = clamped(camera_.origin + view.center() - box.center(), snugOrigins());
    } else {
        camera_.origin +=
            {shiftInto(box.left(), box.right(), view.width()), shiftInto(box.top(), box.bottom(), view.height())};
    }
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
    const QSizeF overhang = extent() - camera_.gap() - room();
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

void TreeCanvas::placeMinimap() {
    constexpr int kHeightBelow = 36, kWidthBeside = 84, kLeastView = 200;
    const double across = extent().width() / width(), down = extent().height() / height();
    // It lies beside the picture and so covers nothing, along the side on which more is out of view.
    const bool isShown = std::max(across, down) > 1.3 && height() >= kLeastView && width() >= 2 * kLeastView;
    const bool isBelow = across > down;
    const QMargins margins(0, 0, isShown && !isBelow ? kWidthBeside : 0, isShown && isBelow ? kHeightBelow : 0);
    if (margins != viewportMargins()) {
        const QScopedValueRollback placing(isPlacingMinimap_, true);
        setViewportMargins(margins);
    }
    const QRect view = viewport()->geometry();
    minimap_->setGeometry(isBelow ? QRect(view.left(), view.bottom() + 1, view.width(), kHeightBelow)
                                  : QRect(view.right() + 1, view.top(), kWidthBeside, view.height()));
    minimap_->setVisible(isShown);
    minimap_->setCellsInView(camera_.cellsIn(viewport()->rect()));
}

void TreeCanvas::cameraChanged() {
    placeMinimap();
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
    scrollToOrigin(camera_.origin + scrollStepOf(*event));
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
    if (isPlacingMinimap_ && event->type() == QEvent::Resize)
        return true;
    if (const QNativeGestureEvent* pinch = pinchOf(*event))
        zoomTo(camera_.scale * (1 + pinch->value()), pinch->position());
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace capview
