#include "views/time/timeline.h"

#include "model/query/scope_rows.h"
#include "model/text/moments.h"
#include "model/text/names.h"
#include "views/common/lettering.h"
#include "views/common/text.h"

#include <QScrollBar>

namespace capview {
namespace {

constexpr int kThinnestLane = 6;

} // namespace

Timeline::Timeline(QWidget* parent) : TimeArea(parent) {
    setAccessibleName("Timeline");
    viewport()->setMouseTracking(true);
    hide();
}

void Timeline::present(SectionState& state) {
    if (state_ != &state) {
        if (state_)
            state_->disconnect(this);
        state_ = &state;
        connect(&state, &SectionState::busyChanged, this, &Timeline::refresh);
        for (const auto signal :
             {&SectionState::snapshotChanged, &SectionState::selectionChanged, &SectionState::searchChanged})
            connect(&state, signal, this, &Timeline::refreshMarks);
    }
    refresh();
    refreshMarks();
}

void Timeline::refresh() {
    const Recipe& recipe = state_->recipe();
    setAccessibleDescription(toQString(recipe.filter.range ? formatRange(*recipe.filter.range) : "The whole run"));
    viewport()->update();
    const bool isNewProfile = profile_ != recipe.profile;
    if (!isNewProfile && scope_ == recipe.scope)
        return;
    const bool hasSameSections = profile_ && std::ranges::equal(profile_->sections, recipe.profile->sections, {},
                                                                &Section::name, &Section::name);
    profile_ = recipe.profile;
    scope_ = recipe.scope;
    const int oldHeight = sizeHint().height();
    const std::optional<TimeRange> whole = extentOf(*profile_);
    lanes_.clear();
    if (whole && !scope_.sections.empty()) {
        std::vector<std::size_t> sections;
        std::ranges::set_union(runScope(*profile_, scope_.sections.back()).sections, scope_.sections,
                               std::back_inserter(sections));
        lanes_ = lanesOf(*profile_, sections);
        setExtent(extentOf(lanes_), whole->start);
    }
    setVisible(!lanes_.empty());
    if (sizeHint().height() != oldHeight)
        emit sizeHintChanged();
    fitLanes();
    if (!isNewProfile)
        return;

    // A profile that has only grown keeps its lanes filled until the new ones are ready.
    if (!hasSameSections)
        running_ = marks_ = nullptr;
    marked_.clear();
    marksJob_.cancel();
    runningJob_.cancel();
    emit runningChanged();
    if (!whole)
        return;
    runningJob_.start(
        [this, profile = profile_, whole](Progress&) {
            const auto running = std::make_shared<const Coverage>(Coverage::running(*profile));
            return [this, running, most = usualPeak(running->sumOfThreads({*whole, 1000}))] {
                running_ = running;
                mostRunning_ = most;
                viewport()->update();
                emit runningChanged();
            };
        },
        [this](const QString& message) { emit state_->failed(message); });
}

void Timeline::refreshMarks() {
    const Snapshot* snapshot = state_->snapshot().get();
    if (lanes_.empty() || !snapshot || snapshot->recipe.profile != profile_ || state_->isSearching())
        return;
    // A comparison has a table of functions of its own.
    const FunctionTable &shown = snapshot->slice->names(), &names = profile_->functions;
    std::vector<bool> marked(names.size());
    const auto mark = [&](FunctionId function) {
        if (const FunctionId own = &shown == &names ? function : names.find(shown, function); own != kNoFunction)
            marked[own] = true;
    };
    markedName_.clear();
    if (const Matches* matches = state_->matches(); matches && matches->error.isEmpty()) {
        for (FunctionId function = 1; function < matches->functions.size(); ++function)
            if (matches->functions[function])
                mark(function);
        markedName_ = "the search";
    } else if (const FunctionId function = state_->selection().function;
               function != kNoFunction && function != kProgramFunction) {
        mark(function);
        markedName_ = briefName(shown.name(function));
    }
    viewport()->update();
    if (marked == marked_ && markedMetric_ == snapshot->recipe.metric)
        return;
    if (!marked_.empty() || markedName_.empty())
        marks_.reset();
    marked_ = marked;
    markedMetric_ = snapshot->recipe.metric;
    marksJob_.cancel();
    if (markedName_.empty())
        return;
    marksJob_.start(
        [this, profile = profile_, metric = markedMetric_, marked](Progress&) {
            return [this, marks = std::make_shared<const Coverage>(Coverage::onStack(*profile, metric, marked))] {
                marks_ = marks;
                viewport()->update();
            };
        },
        [this](const QString& message) { emit state_->failed(message); });
}

void Timeline::setFolded(bool folded) {
    isFolded_ = folded;
    emit sizeHintChanged();
    fitLanes();
}

int Timeline::lanesTop() const {
    return 2 * rulerHeight() + 6;
}

QSize Timeline::sizeHint() const {
    const int lanes = showsLanes() ? static_cast<int>(std::min<std::size_t>(lanes_.size(), 100)) : 0;
    return {0, minimumSizeHint().height() + std::min(lanes * rulerHeight(), fontMetrics().height() * 9)};
}

void Timeline::resizeEvent(QResizeEvent* /*event*/) {
    fitLanes();
}

void Timeline::fitLanes() {
    const int room = std::max(0, lanesBottom() - lanesTop()),
              lanes = showsLanes() ? static_cast<int>(lanes_.size()) : 0;
    // Lanes give up their names only if that brings them all into view.
    const int fitting = room / std::max(1, lanes), named = static_cast<int>(smallLettering().height());
    laneHeight_ = fitting >= kThinnestLane ? std::min(fitting, 2 * rulerHeight()) : named;
    QScrollBar& bar = *verticalScrollBar();
    bar.setRange(0, lanes * laneHeight_ - room);
    bar.setPageStep(room);
    bar.setSingleStep(laneHeight_);
    bool isAnyInView = false;
    for (std::size_t lane = 0; lane < lanes_.size() && !isAnyInView; ++lane)
        isAnyInView =
            isChosen(lanes_[lane]) && laneRect(lane).top() >= lanesTop() && laneRect(lane).bottom() < lanesBottom();
    if (const auto first = std::ranges::find_if(lanes_, [this](const Lane& lane) { return isChosen(lane); });
        !isAnyInView && first != lanes_.end())
        bar.setValue(static_cast<int>(first - lanes_.begin()) * laneHeight_);
    viewport()->update();
}

QRect Timeline::laneRect(std::size_t lane) const {
    return {0, lanesTop() + static_cast<int>(lane) * laneHeight_ - verticalScrollBar()->value(), viewport()->width(),
            laneHeight_};
}

std::optional<std::size_t> Timeline::laneAt(QPoint point) const {
    if (!showsLanes() || point.y() < lanesTop() || point.y() >= lanesBottom())
        return std::nullopt;
    const std::size_t lane = (point.y() - laneRect(0).top()) / laneHeight_;
    return lane < lanes_.size() ? std::optional(lane) : std::nullopt;
}

bool Timeline::isChosen(const Lane& lane) const {
    return std::ranges::binary_search(scope_.sections, lane.section);
}

std::optional<TimeRange> Timeline::range() const {
    const std::optional<TimeRange>& range = state_->recipe().filter.range;
    return range ? std::optional(onClock(*range)) : std::nullopt;
}

QString Timeline::tooltipAt(QPoint point) const {
    const std::optional<std::size_t> index = lanes_.size() == 1 ? 0 : laneAt(point);
    if (!index)
        return {};
    const Lane& lane = lanes_[*index];
    const Section& section = profile_->sections[lane.section];
    QString html = nameHeading(lane.label) + processText(*profile_, profile_->dumps[section.dump]) + "<br>Seen from " +
                   escaped(formatRange(fromOrigin(lane.life)));
    const TimeAxis pixel{{timeAt(point.x()), timeAt(point.x() + 1) + 1}};
    const std::vector<Span> calls = Track(*profile_, lane.section, state_->recipe().metric).innermost(pixel);
    if (point.x() < gutter())
        return "<qt>" + html + "<p>Click to show it alone, or Ctrl+click to add it.</p></qt>";
    html += "<p>At " + escaped(formatMoment(fromOrigin(pixel.range).start, pixel.length()));
    constexpr int kMostCalls = 8;
    NodeId node = calls.empty() ? kRoot : calls.front().node;
    for (int count = 0; node != kRoot && count < kMostCalls; node = section.tree.parent[node])
        html += (count++ ? "<br>from " : ", in ") +
                escaped(briefName(profile_->functions.name(section.tree.function[node])));
    return "<qt>" + html + "</p></qt>";
}

} // namespace capview
