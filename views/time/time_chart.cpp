#include "views/time/time_chart.h"

#include "views/common/lettering.h"
#include "views/state/node_tooltip.h"

#include <QApplication>
#include <QKeyEvent>
#include <QScrollBar>

namespace capview {
namespace {

int depthOf(const Track& track) {
    const Section& section = track.section();
    const std::size_t depth = track.hasSpans() ? section.spans.byDepth.size() : std::ranges::max(section.tree.depth);
    return std::max(1, static_cast<int>(depth));
}

} // namespace

FunctionId selectedInProfile(const SectionState& state) {
    const Snapshot& snapshot = *state.snapshot();
    const FunctionId function = state.selection().function;
    return snapshot.comparison && function != kNoFunction
               ? snapshot.recipe.profile->functions.find(snapshot.slice->names(), function)
               : function;
}

TimeChart::TimeChart(SectionState& state, QWidget* parent) : TimeArea(parent), state_(state) {
    setAccessibleName("Calls in order of time");
    for (const auto signal : {&SectionState::snapshotChanged, &SectionState::lookChanged, &SectionState::searchChanged,
                              &SectionState::selectionChanged})
        connect(&state, signal, this, &TimeChart::refresh);
    connect(&state, &SectionState::aboutToHide, this, [this] {
        if (snapshot_)
            state_.memory<Memory>() = {isZoomed() ? std::optional(axis().range) : std::nullopt, followed_, open_,
                                       verticalScrollBar()->value()};
    });
}

void TimeChart::refresh() {
    if (!isVisible() || !state_.snapshot())
        return;
    const std::shared_ptr<const Snapshot> last = std::exchange(snapshot_, state_.snapshot());
    const Recipe& recipe = snapshot_->recipe;
    scene_ = state_.scene();
    selected_ = selectedInProfile(state_);
    if (last != snapshot_)
        trail_.emplace(*snapshot_->subject);
    const Memory memory = std::exchange(state_.memory<Memory>(), {});
    if (memory.open) {
        open_ = memory.open;
        followed_ = memory.range;
    }
    if (!last || last->recipe.profile != recipe.profile || last->recipe.scope != recipe.scope ||
        last->recipe.metric != recipe.metric)
        findThreads();
    layOut();
    if (memory.view)
        showRange(*memory.view);
    if (memory.open)
        verticalScrollBar()->setValue(memory.scrolled);
    if (std::exchange(followed_, recipe.filter.range) != recipe.filter.range)
        followed_ ? showAround(onClock(*followed_)) : fitToWindow();
    if (wanted_ && !state_.isBusy())
        showCall(*std::exchange(wanted_, std::nullopt));
}

void TimeChart::findThreads() {
    const Recipe& recipe = snapshot_->recipe;
    const std::vector<std::size_t>& sections = recipe.scope.sections;
    const std::optional<TimeRange> whole = extentOf(*recipe.profile);
    const std::vector<Lane> lanes = whole ? lanesOf(*recipe.profile, sections) : std::vector<Lane>();
    threads_.clear();
    chosen_.reset();
    for (const Lane& lane : lanes)
        threads_.push_back(
            {lane, Track(*recipe.profile, lane.section, recipe.metric),
             static_cast<std::size_t>(std::ranges::lower_bound(sections, lane.section) - sections.begin())});
    constexpr std::size_t kMostOpenAtFirst = 2;
    if (!open_)
        open_ = lanes.size() <= kMostOpenAtFirst ? std::set(sections.begin(), sections.end()) : std::set<std::size_t>();
    setExtent(extentOf(lanes), whole.value_or(TimeRange{}).start);
}

void TimeChart::layOut() {
    if (!snapshot_)
        return;
    constexpr int kGap = 4;
    const int room = viewport()->height() - rulerHeight();
    openHeight_ = static_cast<int>(Lettering::of(scene_.font).height()) + 1;
    int folded = 0, taken = 0;
    for (Thread& thread : threads_) {
        if (isOpen(thread) && thread.depth == 0)
            thread.depth = depthOf(thread.track);
        thread.rows = isOpen(thread) ? thread.depth : 1;
        folded += isOpen(thread) ? 0 : 1;
        taken += isOpen(thread) ? thread.rows * openHeight_ + kGap : 0;
    }
    // Folded threads move closer together, so that more of them are in view.
    foldedHeight_ = std::min(
        std::max((room - taken) / std::max(folded, 1), static_cast<int>(smallLettering().height()) - 1), openHeight_);
    int top = 0;
    for (Thread& thread : threads_)
        top = (thread.top = top) + thread.rows * rowHeightOf(thread) + (isOpen(thread) ? kGap : 0);
    verticalScrollBar()->setRange(0, top - room);
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(openHeight_);
    viewport()->update();
}

void TimeChart::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void TimeChart::showEvent(QShowEvent* /*event*/) {
    refresh();
}

int TimeChart::topOf(const Thread& thread) const {
    return rulerHeight() + thread.top - verticalScrollBar()->value();
}

std::vector<TimeChart::Thread>::const_iterator TimeChart::threadFrom(double y) const {
    return std::ranges::partition_point(
        threads_, [&](const Thread& thread) { return topOf(thread) + thread.rows * rowHeightOf(thread) <= y; });
}

const TimeChart::Thread* TimeChart::threadOf(std::size_t section) const {
    const auto found = std::ranges::find(threads_, section, [](const Thread& thread) { return thread.lane.section; });
    return found == threads_.end() ? nullptr : &*found;
}

std::vector<Span> TimeChart::rowOf(const Thread& thread, int row, const TimeAxis& axis) const {
    return isOpen(thread) ? thread.track.rows(axis, row, 1).front() : thread.track.innermost(axis);
}

NodeId TimeChart::placeOf(const Thread& thread, NodeId node) const {
    const std::span<const NodeId> merged = trail_->first().sectionPlaces(thread.part);
    const NodeId box = trail_->boxOf(merged.empty() ? node : merged[node], thread.track.section().tree.function[node]);
    return box == kNoNode || snapshot_->comparedNodes.empty() ? box : snapshot_->comparedNodes[box];
}

std::optional<TimedCall> TimeChart::callAt(QPointF point) const {
    const auto thread = threadFrom(point.y());
    if (thread == threads_.end() || point.y() < std::max(rulerHeight(), topOf(*thread)) || point.x() < gutter())
        return std::nullopt;
    std::optional<TimedCall> found;
    for (const Span& piece :
         rowOf(*thread, static_cast<int>(point.y() - topOf(*thread)) / rowHeightOf(*thread), axis()))
        if (xOf(piece.start) <= point.x() + (found ? 0 : 1) && point.x() < xOf(piece.end) + 2)
            found = {thread->lane.section, piece};
    if (found)
        found->span = thread->track.wholeCall(found->span);
    return found;
}

QRectF TimeChart::boxOf(const TimedCall& call) const {
    const Thread* thread = threadOf(call.section);
    if (!thread)
        return {};
    const int row = isOpen(*thread) ? static_cast<int>(thread->track.section().tree.depth[call.span.node]) - 1 : 0;
    const double left = xOf(call.span.start);
    return {left, static_cast<double>(topOf(*thread) + row * rowHeightOf(*thread)),
            std::max(1.0, xOf(call.span.end) - left), rowHeightOf(*thread) - 1.0};
}

void TimeChart::showCall(const TimedCall& call) {
    if (!snapshot_ || state_.isBusy()) {
        wanted_ = call;
        return;
    }
    open_ = {call.section};
    layOut();
    followed_ ? showAround(onClock(*followed_)) : showAround({call.span.start, call.span.end});
    choose(call, SectionState::Step::Jump);
    reveal();
}

void TimeChart::choose(const TimedCall& call, SectionState::Step step) {
    const Thread* thread = threadOf(call.section);
    if (!thread)
        return;
    chosen_ = call;
    viewport()->update();
    if (const NodeId place = placeOf(*thread, call.span.node); place != kNoNode) {
        setAccessibleDescription(spokenNode(scene_, place));
        state_.selectNode(place, step);
    }
}

void TimeChart::reveal() {
    if (!chosen_)
        return;
    const Span& span = chosen_->span;
    if (const TimeRange view = axis().range; span.start >= view.end || span.end < view.start)
        showRange({span.start - axis().length() / 2, span.start + (axis().length() + 1) / 2});
    const QRect box = boxOf(*chosen_).toRect();
    QScrollBar& bar = *verticalScrollBar();
    bar.setValue(bar.value() + std::min(box.top() - rulerHeight(),
                                        std::max(0, box.bottom() + 2 * openHeight_ - viewport()->height())));
}

void TimeChart::toggle(const Thread& thread) {
    if (open_->erase(thread.lane.section) == 0)
        open_->insert(thread.lane.section);
    layOut();
}

void TimeChart::mousePressEvent(QMouseEvent* event) {
    grip_ = event->position();
    isPanning_ = false;
    if (const std::optional<TimedCall> call = event->button() == Qt::RightButton ? callAt(grip_) : std::nullopt)
        choose(*call, SectionState::Step::Jump);
}

void TimeChart::mouseMoveEvent(QMouseEvent* event) {
    if (!(event->buttons() & (Qt::LeftButton | Qt::MiddleButton)) ||
        (!isPanning_ && (event->position() - grip_).manhattanLength() < QApplication::startDragDistance()))
        return;
    isPanning_ = true;
    const QPointF moved = event->position() - std::exchange(grip_, event->position());
    panBy(-moved.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(moved.y()));
}

void TimeChart::mouseReleaseEvent(QMouseEvent* event) {
    if (isPanning_ || event->button() != Qt::LeftButton)
        return;
    if (const std::optional<TimedCall> call = callAt(grip_))
        choose(*call, SectionState::Step::Jump);
    else if (const auto thread = threadFrom(grip_.y());
             grip_.x() < gutter() && grip_.y() >= rulerHeight() && thread != threads_.end())
        toggle(*thread);
}

void TimeChart::mouseDoubleClickEvent(QMouseEvent* event) {
    // Another call may be under the pointer afterwards, which the release must not select.
    isPanning_ = event->position().x() >= gutter();
    if (const std::optional<TimedCall> call = callAt(event->position()))
        showAround({call->span.start, call->span.end});
    else if (isPanning_)
        fitToWindow();
}

void TimeChart::stepAcross(int direction) {
    const Thread& thread = *threadOf(chosen_->section);
    const Span own = chosen_->span;
    const int row = static_cast<int>(thread.track.section().tree.depth[own.node]) - 1;
    // Ever farther, so that the nearest call is never lost among many.
    const Time whole = extent().end - extent().start;
    for (Time reach = 1;; reach *= 2) {
        const TimeRange beside =
            direction > 0 ? TimeRange{std::max(own.end, own.start + 1), std::min(own.end + reach + 1, extent().end)}
                          : TimeRange{std::max(own.start - reach, extent().start), own.start};
        if (beside.end <= beside.start)
            return;
        if (const std::vector<Span> calls = rowOf(thread, row, {beside, 1000}); !calls.empty())
            return choose({chosen_->section, thread.track.wholeCall(direction > 0 ? calls.front() : calls.back())},
                          SectionState::Step::Browse);
        if (reach > whole)
            return;
    }
}

void TimeChart::stepDown(int direction) {
    const Thread* thread = chosen_ ? threadOf(chosen_->section) : threads_.data();
    TimeRange range = axis().range;
    if (chosen_ && chosen_->span.start < range.end && chosen_->span.end > range.start)
        range = {std::max(range.start, chosen_->span.start),
                 std::max(range.start + 1, std::min(range.end, chosen_->span.end))};
    int row = !chosen_          ? -1
              : isOpen(*thread) ? static_cast<int>(thread->track.section().tree.depth[chosen_->span.node]) - 1
                                : 0;
    for (range.end = std::max(range.end, range.start + 1);;) {
        row += direction;
        if (row < 0 || row >= thread->rows) {
            if (thread == (direction > 0 ? &threads_.back() : &threads_.front()))
                return;
            thread += direction;
            row = direction > 0 ? 0 : thread->rows - 1;
        }
        if (const std::vector<Span> calls = rowOf(*thread, row, {range, 1000}); !calls.empty()) {
            const Span longest = std::ranges::max(calls, {}, [](const Span& call) { return call.end - call.start; });
            return choose({thread->lane.section, thread->track.wholeCall(longest)}, SectionState::Step::Browse);
        }
    }
}

void TimeChart::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool isArrow = key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Up || key == Qt::Key_Down;
    if (threads_.empty() || (!isArrow && !chosen_))
        return TimeArea::keyPressEvent(event);
    if (!chosen_ || key == Qt::Key_Down || key == Qt::Key_Up)
        stepDown(chosen_ && key == Qt::Key_Up ? -1 : 1);
    else if (isArrow)
        stepAcross(key == Qt::Key_Left ? -1 : 1);
    else if (key == Qt::Key_Space)
        toggle(*threadOf(chosen_->section));
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        showAround({chosen_->span.start, chosen_->span.end});
    else
        return TimeArea::keyPressEvent(event);
    reveal();
}

} // namespace capview
