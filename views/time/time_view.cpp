#include "views/time/time_view.h"

#include "model/text/moments.h"
#include "model/text/names.h"
#include "model/text/units.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/time/time_chart.h"

#include <QHeaderView>
#include <QTreeWidget>

namespace capview {

TimeView::TimeView(SectionState& state, QWidget* parent)
    : QWidget(parent), state_(state), chart_(new TimeChart(state)), heading_(new ElidedLabel), list_(new QTreeWidget),
      slowest_(new QWidget) {
    list_->setAccessibleName("Slowest calls");
    list_->setFrameShape(QFrame::NoFrame);
    list_->setRootIsDecorated(false);
    list_->setHeaderLabels({"Length", "At", "Thread"});
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setMinimumSectionSize(fontMetrics().horizontalAdvance("Length") + 2 * kCellPadding);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    heading_->setContentsMargins(kCellPadding, 2, kCellPadding, 2);
    stack(slowest_, {heading_, list_}, 1);
    slowest_->setFixedWidth(fontMetrics().height() * 14);
    slowest_->hide();
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(chart_, 1);
    row->addWidget(rule(Qt::Vertical));
    row->addWidget(slowest_);
    setFocusProxy(chart_);

    chart_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(chart_, &QWidget::customContextMenuRequested, this, &QWidget::customContextMenuRequested);
    for (const auto signal : {&SectionState::snapshotChanged, &SectionState::selectionChanged})
        connect(&state, signal, this, &TimeView::refresh);
    const auto go = [this](const QModelIndex& index) {
        // A reload may have ended since the list was made.
        if (const TimedCall call = calls_[index.row()]; profile_ == state_.recipe().profile)
            emit state_.callChosen(call.section, call.span);
    };
    connect(list_, &QTreeWidget::clicked, this, go);
    connect(list_, &QTreeWidget::activated, this, go);
}

void TimeView::zoomBy(double factor) {
    chart_->zoomBy(factor);
}

void TimeView::fitToWindow() {
    chart_->fitToWindow();
}

void TimeView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void TimeView::refresh() {
    const Snapshot* snapshot = state_.snapshot().get();
    if (!isVisible() || !snapshot)
        return;
    const Recipe& recipe = snapshot->recipe;
    const FunctionTable& names = recipe.profile->functions;
    const FunctionId function = selectedInProfile(state_);
    if (std::tie(profile_, scope_, function_) == std::tie(recipe.profile, recipe.scope, function))
        return;
    std::tie(profile_, scope_, function_) = std::tie(recipe.profile, recipe.scope, function);
    slowest_->setVisible(hasTimedCalls(*profile_));
    job_.cancel();
    showCalls({});
    if (function == kNoFunction || function == kProgramFunction)
        return heading_->setParts("Slowest calls: select a box", "");
    const QString name = toQString(briefName(names.name(function)));
    heading_->setParts("Slowest calls of " + name, "");
    job_.start(
        [this, profile = profile_, sections = scope_.sections, function, name](Progress&) {
            constexpr std::size_t kMost = 50;
            return [this, name, calls = slowestCallsOf(*profile, sections, function, kMost)] {
                if (calls.empty())
                    heading_->setParts("No single call is known of " + name, "");
                showCalls(calls);
            };
        },
        [this](const QString& message) { emit state_.failed(message); });
}

void TimeView::showCalls(std::vector<TimedCall> calls) {
    calls_ = std::move(calls);
    list_->clear();
    const TimeRange whole = extentOf(*profile_).value_or(TimeRange{});
    for (const TimedCall& call : calls_) {
        const Section& section = profile_->sections[call.section];
        auto* item = new QTreeWidgetItem(
            list_, {toQString(formatCost(call.length, {.unit = "ns"})),
                    toQString(formatMoment(call.span.start - whole.start, (whole.end - whole.start) / 1000)),
                    toQString(section.threadName.empty() ? section.label : section.threadName)});
        for (const int column : {0, 1})
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        item->setToolTip(2, plainTooltip(toQString(section.name)));
    }
}

TimeRange rangeAround(const Profile& profile, const TimedCall& call) {
    constexpr std::size_t kLeastSamples = 3;
    const Section& section = profile.sections[call.section];
    const Samples& samples = section.samples;
    TimeRange range{call.span.start, std::max(call.span.end, call.span.start + 1)};
    const std::size_t timed = firstRowFrom(samples, kUnknown + 1), first = firstRowFrom(samples, range.start),
                      end = firstRowFrom(samples, range.end);
    if (section.spans.byDepth.empty() && timed < samples.size() && end - first < kLeastSamples)
        range = {std::min(range.start, samples.time[first - std::min(first - timed, kLeastSamples)]),
                 std::max(range.end, samples.time[std::min(end + kLeastSamples, samples.size()) - 1] + 1)};
    const Time origin = extentOf(profile).value_or(TimeRange{}).start;
    return {range.start - origin, range.end - origin};
}

} // namespace capview
