#pragma once

#include "model/analysis/activity.h"
#include "views/state/section_state.h"
#include "views/time/lanes.h"
#include "views/time/time_area.h"

#include <QPointer>

namespace capview {

/// A lane for each thread of a run, which shows when it ran and when it was in the selected function. Dragging across
/// it chooses the range of time that every view shows. It hides for a profile without times.
class Timeline : public TimeArea {
    Q_OBJECT
public:
    explicit Timeline(QWidget* parent = nullptr);

    /// The section whose range it shows and sets.
    void present(SectionState& state);

    const std::vector<Lane>& lanes() const { return lanes_; }
    QRect laneRect(std::size_t lane) const;
    /// Null until it has been worked out.
    const std::shared_ptr<const Coverage>& running() const { return running_; }
    bool isBusy() const { return runningJob_.isRunning() || marksJob_.isRunning(); }

    /// To the lane that sums all threads.
    bool isFolded() const { return isFolded_; }
    void setFolded(bool folded);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, lanesTop() + footHeight()}; }

signals:
    void scopeChosen(const capview::Scope& scope);
    void runningChanged();
    void sizeHintChanged();

protected:
    QString tooltipAt(QPoint point) const override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    enum class Drag { None, Edge, Whole, Pan };

    // timeline.cpp: what it shows.
    void refresh();
    void refreshMarks();
    void fitLanes();
    bool showsLanes() const { return !isFolded_ && lanes_.size() > 1; }
    int lanesTop() const;
    int footHeight() const { return rulerHeight(); }
    int lanesBottom() const { return viewport()->height() - footHeight(); }
    std::optional<std::size_t> laneAt(QPoint point) const;
    bool isChosen(const Lane& lane) const;
    std::optional<TimeRange> range() const;

    // timeline_painting.cpp
    void paintSum(QPainter& painter) const;
    void paintLane(QPainter& painter, const Lane& lane, QRect rect) const;
    void paintNames(QPainter& painter, std::size_t first, std::size_t end) const;
    void paintFoot(QPainter& painter) const;

    // timeline_input.cpp
    void setRange(TimeRange range, SectionState::RangeStep step);
    /// The edge of the range that stays when the one at `x` is dragged; none if no edge is there.
    std::optional<Time> edgeOpposite(double x) const;
    void chooseLane(std::size_t lane, bool adds);
    void stepLane(int direction, bool adds);
    void stepRange(int direction, const QKeyEvent& event);
    void toggleZoom();

    QPointer<SectionState> state_;
    SharedProfile profile_;
    Scope scope_;
    std::vector<Lane> lanes_;
    int laneHeight_ = 1;
    bool isFolded_ = false;

    std::shared_ptr<const Coverage> running_, marks_;
    float mostRunning_ = 1; ///< The number of threads that fills the summing lane.
    std::vector<bool> marked_;
    std::size_t markedMetric_ = 0;
    std::string markedName_;
    LatestJob runningJob_, marksJob_;

    Drag drag_ = Drag::None;
    QPointF grip_;
    TimeRange gripped_; ///< The range that is being moved, or the edge that stays.
    bool hasMoved_ = false;
};

} // namespace capview
