#pragma once

#include "views/common/zoomable.h"
#include "views/flame/flame_layout.h"
#include "views/state/section_state.h"

#include <QAbstractScrollArea>

namespace capview {

/// The flame graph: the tree with each call as wide as its cost.
class FlameView : public QAbstractScrollArea, public Zoomable {
    Q_OBJECT
public:
    explicit FlameView(SectionState& state, QWidget* parent = nullptr);

    NodeId nodeAt(QPointF point) const;
    /// Null if the box is out of view or too narrow to draw.
    QRectF boxOf(NodeId node) const;

    void zoomBy(double factor) override { zoomAround(factor, viewport()->width() / 2.0); }
    void fitToWindow() override { zoomToNode(kRoot); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Memory {
        std::weak_ptr<const Slice> slice;
        double from = 0, width = 1;
        int scrolled = 0;
    };

    /// Catches up with the state; a hidden view sleeps until it is shown.
    void refresh();
    void showSelection();
    void selectAt(QPointF point);
    double wholeWidth() const;
    void setStretch(double from, double width);
    void zoomAround(double factor, double x);
    void zoomToNode(NodeId node);
    std::vector<FlameBox> boxes() const;
    NodeId sibling(NodeId node, int step) const;

    SectionState& state_;
    Scene scene_;
    std::shared_ptr<const std::vector<Cost>> widths_;
    double from_ = 0, width_ = 1;
    QPointF grip_;
    bool isClicking_ = false, isPanning_ = false, isSettingBar_ = false;
};

} // namespace capview
