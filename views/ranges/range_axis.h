#pragma once

#include "model/analysis/colour_ranges.h"

#include <QWidget>

namespace capview {

/// The ranges on a logarithmic axis. A click or an arrow key selects one, and their bounds can be dragged.
class RangeAxis : public QWidget {
    Q_OBJECT
public:
    explicit RangeAxis(QWidget* parent = nullptr);

    void setRanges(const ColourRanges& ranges, std::size_t selected);
    double xOf(double percent) const;
    QRectF bar() const;
    QSize sizeHint() const override;

signals:
    void selected(std::size_t index);
    /// The lower bound of this range was dragged.
    void boundDragged(std::size_t index, double percent);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    double percentAt(double x) const;
    /// The range whose lower bound is at `x`; 0 if there is none.
    std::size_t boundAt(double x) const;
    void paintTicks(QPainter& painter) const;

    ColourRanges ranges_;
    std::size_t selected_ = 0, dragged_ = 0;
    int firstDecade_ = -1;
};

} // namespace capview
