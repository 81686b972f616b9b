#pragma once

#include "model/analysis/timed_calls.h"
#include "model/analysis/track.h"
#include "views/common/zoomable.h"

#include <QAbstractScrollArea>

namespace capview {

class Lettering;

/// Names on the left, and time across the rest under a ruler. It zooms and pans. Its times are on the input's clock.
class TimeArea : public QAbstractScrollArea, public Zoomable {
    Q_OBJECT
public:
    explicit TimeArea(QWidget* parent = nullptr);

    /// Its pixels start at `gutter()`.
    TimeAxis axis() const { return {view_, std::max(1, viewport()->width() - gutter() - kMargin)}; }
    int gutter() const;
    double xOf(Time time) const;
    Time timeAt(double x) const;

    void showRange(TimeRange range);
    /// With a little room on both sides.
    void showAround(TimeRange range);
    void zoomBy(double factor) override;
    void fitToWindow() override { showRange(extent_); }

protected:
    static constexpr int kMargin = 8;

    /// Keeps the zoom, unless all was in view. `origin` is where the ruler has its zero.
    void setExtent(TimeRange extent, Time origin);
    TimeRange extent() const { return extent_; }
    bool isZoomed() const { return view_ != extent_; }
    /// Between a filter's times and the input's.
    TimeRange onClock(TimeRange range) const;
    TimeRange fromOrigin(TimeRange range) const { return {range.start - origin_, range.end - origin_}; }
    void panBy(double pixels);

    const Lettering& smallLettering() const;
    int rulerHeight() const;
    void paintRuler(QPainter& painter) const;
    /// Pales all but the ranges, and draws their edges.
    void paintVeil(QPainter& painter, std::vector<TimeRange> ranges, int bottom) const;

    virtual QString tooltipAt(QPoint point) const = 0;

    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void zoomAround(double factor, double x);

    TimeRange extent_{0, 1}, view_{0, 1};
    Time origin_ = 0;
    bool isSettingBar_ = false;
};

} // namespace capview
