#pragma once

#include "model/analysis/timed_calls.h"
#include "model/analysis/track.h"
#include "views/common/zoomable.h"
#include "views/state/section_state.h"

#include <QWidget>

class QTreeWidget;

namespace capview {

class ElidedLabel;
class TimeChart;

/// The Time tab: the chart of calls, beside the slowest calls of the selected function.
class TimeView : public QWidget, public Zoomable {
    Q_OBJECT
public:
    explicit TimeView(SectionState& state, QWidget* parent = nullptr);

    TimeChart& chart() { return *chart_; }
    void zoomBy(double factor) override;
    void fitToWindow() override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showCalls(std::vector<TimedCall> calls);

    SectionState& state_;
    TimeChart* chart_;
    ElidedLabel* heading_;
    QTreeWidget* list_;
    QWidget* slowest_;

    /// What the list is of.
    SharedProfile profile_;
    Scope scope_;
    FunctionId function_ = kNoFunction;
    std::vector<TimedCall> calls_;
    LatestJob job_;
};

/// A range, counted from the first event, that holds the call and, in a sampled thread, enough samples to show.
TimeRange rangeAround(const Profile& profile, const TimedCall& call);

} // namespace capview
