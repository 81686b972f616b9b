#pragma once

#include "model/tables/chart_bars.h"
#include "views/common/colour_scale.h"

#include <QtCharts/QChartView>

namespace capview {

/// Bars from the top down, each in its range's colour and with its figure at its end.
class BarChart : public QChartView {
    Q_OBJECT
public:
    explicit BarChart(QWidget* parent = nullptr);

    void setBars(std::vector<Bar> bars, const ColourScale& scale);
    const std::vector<Bar>& bars() const { return bars_; }
    /// Outlines a bar; -1 for none.
    void setCurrent(int index);
    /// The bar's whole row, in the viewport.
    QRectF rowOf(int index) const;

signals:
    void chosen(int index);

protected:
    void drawForeground(QPainter* painter, const QRectF& rect) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void fitMargins();
    int indexAt(QPointF point) const;

    std::vector<Bar> bars_;
    double longest_ = 0;
    int current_ = -1;
};

} // namespace capview
