#include "model/query/scope_rows.h"
#include "views/time/timeline.h"

#include <QKeyEvent>
#include <QMenu>

namespace capview {

using RangeStep = SectionState::RangeStep;

void Timeline::setRange(TimeRange range, RangeStep step) {
    if (range.start < range.end)
        state_->setRange(fromOrigin(range), step);
    viewport()->update();
}

std::optional<Time> Timeline::edgeOpposite(double x) const {
    constexpr double kReach = 4;
    if (const std::optional<TimeRange> own = range(); own && x >= gutter()) {
        if (std::abs(xOf(own->end) - x) <= kReach)
            return own->start;
        if (std::abs(xOf(own->start) - x) <= kReach)
            return own->end;
    }
    return std::nullopt;
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    grip_ = event->position();
    hasMoved_ = false;
    drag_ = event->button() == Qt::MiddleButton ? Drag::Pan : Drag::None;
    if (event->button() != Qt::LeftButton)
        return;
    if (grip_.x() < gutter() - kMargin) {
        if (const std::optional<std::size_t> lane = laneAt(event->pos()))
            chooseLane(*lane, event->modifiers() & Qt::ControlModifier);
        else if (grip_.y() < lanesTop())
            setFolded(!isFolded_);
        return;
    }
    const std::optional<TimeRange> own = range();
    const Time time = timeAt(grip_.x());
    const std::optional<Time> edge = event->modifiers() & Qt::ShiftModifier ? std::nullopt : edgeOpposite(grip_.x());
    const bool isOnBar = !edge && own && grip_.y() < rulerHeight() && own->start <= time && time < own->end;
    drag_ = isOnBar ? Drag::Whole : Drag::Edge;
    gripped_ = isOnBar ? *own : TimeRange{edge.value_or(time), edge.value_or(time)};
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (drag_ == Drag::None)
        return viewport()->setCursor(edgeOpposite(x) ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (drag_ == Drag::Pan)
        return panBy(std::exchange(grip_, event->position()).x() - x);
    constexpr double kLeastDrag = 3;
    if (!hasMoved_ && std::abs(x - grip_.x()) < kLeastDrag)
        return;
    const Time time = timeAt(x);
    TimeRange wanted{std::min(gripped_.start, time), std::max(gripped_.start, time)};
    if (drag_ == Drag::Whole) {
        const Time shift =
            std::max(std::min(time - timeAt(grip_.x()), extent().end - gripped_.end), extent().start - gripped_.start);
        wanted = {gripped_.start + shift, gripped_.end + shift};
    }
    if (wanted.start == wanted.end || wanted == range())
        return;
    const bool isFirst = !std::exchange(hasMoved_, true);
    const bool compares = isFirst && event->modifiers() & Qt::ShiftModifier && range();
    if (compares)
        state_->compareRanges();
    setRange(wanted, isFirst && !compares ? RangeStep::New : RangeStep::Dragged);
}

void Timeline::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::optional<TimeRange> own = range();
    if (std::exchange(drag_, Drag::None) == Drag::Edge && !hasMoved_ && own && !edgeOpposite(grip_.x()) &&
        (gripped_.start < own->start || gripped_.start >= own->end))
        state_->setRange(std::nullopt);
}

void Timeline::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->position().x() < gutter())
        mousePressEvent(event);
    else
        toggleZoom();
}

void Timeline::toggleZoom() {
    const TimeRange before = axis().range;
    if (range())
        showAround(*range());
    if (axis().range == before)
        fitToWindow();
}

void Timeline::chooseLane(std::size_t lane, bool adds) {
    std::vector<std::size_t> sections = adds ? scope_.sections : std::vector<std::size_t>();
    if (std::erase(sections, lanes_[lane].section) == 0 || sections.empty())
        sections.push_back(lanes_[lane].section);
    emit scopeChosen(scopeOfSections(*profile_, sections));
}

void Timeline::stepLane(int direction, bool adds) {
    std::optional<std::size_t> outermost;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane)
        if (isChosen(lanes_[lane]) && (direction > 0 || !outermost))
            outermost = lane;
    if (const std::size_t next = outermost ? *outermost + direction : 0; next < lanes_.size())
        chooseLane(next, adds);
    else if (!adds)
        chooseLane(*outermost, false);
}

void Timeline::stepRange(int direction, const QKeyEvent& event) {
    const TimeRange view = axis().range, whole = extent();
    const Time step = direction * std::max<Time>(1, axis().length() / 50),
               first = std::max<Time>(1, axis().length() / 10);
    TimeRange wanted = range().value_or(direction > 0 ? TimeRange{view.start, view.start + first}
                                                      : TimeRange{view.end - first, view.end});
    if (range() && event.modifiers() & Qt::ShiftModifier) {
        wanted.end = std::min(wanted.end + step, whole.end);
    } else if (range() && event.modifiers() & Qt::ControlModifier) {
        wanted.start = std::max(wanted.start + step, whole.start);
    } else if (range()) {
        const Time shift = std::max(std::min(step, whole.end - wanted.end), whole.start - wanted.start);
        wanted = {wanted.start + shift, wanted.end + shift};
    }
    setRange(wanted, event.isAutoRepeat() ? RangeStep::Dragged : RangeStep::New);
    if (direction > 0 ? wanted.end > view.end : wanted.start < view.start)
        showRange({view.start + step, view.end + step});
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
        return stepRange(event->key() == Qt::Key_Left ? -1 : 1, *event);
    case Qt::Key_Up:
    case Qt::Key_Down:
        return stepLane(event->key() == Qt::Key_Up ? -1 : 1, event->modifiers() & Qt::ShiftModifier);
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return toggleZoom();
    case Qt::Key_Escape:
        return state_->setRange(std::nullopt);
    case Qt::Key_Space:
        return setFolded(!isFolded_);
    case Qt::Key_C:
        return state_->compareRanges();
    default:
        TimeArea::keyPressEvent(event);
    }
}

void Timeline::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu;
    menu.addAction(range() ? "&Zoom to the Range, or Back" : "&Zoom Out", this, &Timeline::toggleZoom)
        ->setEnabled(range() || isZoomed());
    menu.addAction("&Compare with Another Range", this, [this] { state_->compareRanges(); })
        ->setEnabled(range().has_value());
    menu.addAction("Show the &Whole Run", this, [this] { state_->setRange(std::nullopt); })
        ->setEnabled(range().has_value());
    menu.addAction(isFolded_ ? "Show the &Lanes" : "Fold the &Lanes", this, [this] { setFolded(!isFolded_); })
        ->setEnabled(lanes_.size() > 1);
    menu.exec(event->globalPos());
}

} // namespace capview
