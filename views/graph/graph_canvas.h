#pragma once

#include "views/graph/dot.h"
#include "views/state/section_state.h"

#include <QGraphicsView>

namespace capview {

/// Shows a graph that has been laid out, and pans, zooms and selects as the tree does.
class GraphCanvas : public QGraphicsView {
    Q_OBJECT
public:
    explicit GraphCanvas(SectionState& state);

    /// The graph must be of the state's present snapshot.
    void showGraph(std::shared_ptr<const DrawnGraph> graph);
    void showMessage(const QString& message);
    /// Null while there is a message.
    const DrawnGraph* graph() const { return graph_.get(); }
    const QString& message() const { return message_; }

    /// In the viewport; empty if the function has no box.
    QRectF boxOf(FunctionId function) const;
    void reveal(FunctionId function);
    void zoomBy(double factor) { zoomTo(transform().m11() * factor, viewport()->rect().center()); }
    void fitToWindow() { zoomTo(fittingScale(), {}); }

signals:
    void chosen(FunctionId function, SectionState::Step step);
    void activated();

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    double fullScale() const;
    double fittingScale() const;
    void zoomTo(double scale, QPoint around);
    /// Null if there is none.
    const FunctionCost* boxAt(QPoint point) const;
    std::size_t boxTowards(int key, std::size_t from) const;
    QString tooltipOf(const FunctionCost& box) const;

    SectionState& state_;
    std::shared_ptr<const DrawnGraph> graph_;
    QString message_;
    QPoint pressed_;
};

} // namespace capview
