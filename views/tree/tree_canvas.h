#pragma once

#include "views/common/zoomable.h"
#include "views/tree/tree_camera.h"
#include "views/tree/tree_content.h"

#include <QAbstractScrollArea>

namespace capview {

class Minimap;

/// A window onto a tree's boxes: painting, scrolling, panning and zooming.
class TreeCanvas : public QAbstractScrollArea, public Zoomable {
    Q_OBJECT
public:
    const TreeContent& content() const { return content_; }
    const TreeCamera& camera() const { return camera_; }

    /// In the viewport; null if the box is hidden.
    QRectF boxOf(NodeId node) const;
    /// In a shared box: the call on that line, or the first of those that it stands for.
    NodeId nodeAt(QPointF point) const;

    void zoomTo(double scale, QPointF around);
    void fitToWindow() override;

signals:
    void cameraMoved();

protected:
    explicit TreeCanvas(QWidget* parent);

    void showArranged(std::shared_ptr<const Arrangement> arrangement);
    void showSelected(Selection selection);
    /// Moves the picture so that a box, or what shows in its place, has its corner at a point.
    void pin(NodeId node, QPointF corner);
    /// Scrolls no further than it takes to bring a box into view.
    void scrollTo(NodeId node);
    /// Puts the picture back where it was.
    void restore(const TreeCamera& camera);
    /// Closes any gap between the tree and the window's edges.
    void settle();
    /// Starts again at full size or nearly, with as much of the way to `end` as fits in view together with `kept`.
    void framePath(NodeId kept, NodeId end);

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    QSizeF room() const;
    QSizeF extent() const;
    double fittingScale() const;
    void setScale(double scale);
    /// The origins that waste no room around the tree.
    QRectF snugOrigins() const;
    /// The origins that scrolling reaches: the snug ones, and wherever a pin or a drag has left it.
    QRectF scrollableOrigins() const;
    void scrollToOrigin(QPointF origin);
    void cameraChanged();
    void placeMinimap();

    TreeContent content_;
    TreeCamera camera_;
    Minimap* minimap_;
    std::optional<QPointF> grip_;
    bool isPanning_ = false, isSettingBars_ = false, isPlacingMinimap_ = false;
    QPointF originAtBarStart_;
    double pixelsPerBarStep_ = 1;
};

} // namespace capview
