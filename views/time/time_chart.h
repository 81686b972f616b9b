#pragma once

#include "views/state/section_state.h"
#include "views/state/transform_trail.h"
#include "views/time/lanes.h"
#include "views/time/time_area.h"

#include <set>

namespace capview {

/// The calls of the chosen threads in order of time. A thread that is open has a row for each depth, and one that is
/// folded a single row of its innermost calls.
class TimeChart : public TimeArea {
    Q_OBJECT
public:
    explicit TimeChart(SectionState& state, QWidget* parent = nullptr);

    /// Zooms to it, opens its thread and selects it, as soon as the state has caught up.
    void showCall(const TimedCall& call);
    std::optional<TimedCall> callAt(QPointF point) const;
    /// Where its row is now.
    QRectF boxOf(const TimedCall& call) const;

protected:
    QString tooltipAt(QPoint point) const override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Thread {
        Lane lane;
        Track track;
        std::size_t part = 0; ///< In the scope.
        int depth = 0;        ///< Not known until it is opened.
        int top = 0, rows = 1;
    };
    struct Memory {
        std::optional<TimeRange> view, range;
        std::optional<std::set<std::size_t>> open; ///< By section.
        int scrolled = 0;
    };

    // time_chart.cpp: what it shows, and input.
    void refresh();
    void findThreads();
    void layOut();
    void toggle(const Thread& thread);
    bool isOpen(const Thread& thread) const { return open_->contains(thread.lane.section); }
    /// The one at that height, or the first below it.
    std::vector<Thread>::const_iterator threadFrom(double y) const;
    const Thread* threadOf(std::size_t section) const;
    int topOf(const Thread& thread) const;
    int rowHeightOf(const Thread& thread) const { return isOpen(thread) ? openHeight_ : foldedHeight_; }
    std::vector<Span> rowOf(const Thread& thread, int row, const TimeAxis& axis) const;
    /// The box that a call has in the other views; `kNoNode` if they leave it out.
    NodeId placeOf(const Thread& thread, NodeId node) const;
    void choose(const TimedCall& call, SectionState::Step step);
    void stepAcross(int direction);
    void stepDown(int direction);
    void reveal();

    // time_chart_painting.cpp
    void paintThread(QPainter& painter, const Thread& thread) const;
    void paintRow(QPainter& painter, const Thread& thread, std::span<const Span> calls, int top) const;

    SectionState& state_;
    std::shared_ptr<const Snapshot> snapshot_;
    Scene scene_;
    std::optional<TransformTrail> trail_; ///< From the scope to the subject.
    FunctionId selected_ = kNoFunction;   ///< In the profile's own table.

    std::vector<Thread> threads_;
    std::optional<std::set<std::size_t>> open_;
    int openHeight_ = 1, foldedHeight_ = 1;
    std::optional<TimeRange> followed_; ///< The range that it last zoomed to.
    std::optional<TimedCall> chosen_, wanted_;
    QPointF grip_;
    bool isPanning_ = false;
};

/// In the profile's own table of functions, which is not that of a comparison. The state must have a snapshot.
FunctionId selectedInProfile(const SectionState& state);

} // namespace capview
