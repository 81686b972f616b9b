#include "model/query/narrowing.h"

#include "model/base/counts.h"
#include "model/base/large_pages.h"
#include "model/base/progress.h"

namespace capview {
namespace {

/// So many are read in a few milliseconds. Beyond that a tally is made from the one before, which only sums allow.
constexpr std::size_t kQuicklyRead = 1'000'000;

std::size_t eventsIn(const Slice& whole, const Sieve& sieve) {
    std::size_t events = 0;
    for (const std::size_t index : whole.scope().sections) {
        const Section& section = whole.profile().sections[index];
        const auto [first, end] = sieve.rowsOf(section.samples);
        events += end - first;
        for (const std::vector<Span>& level : section.spans.byDepth)
            events += sieve.spansOf(level).size();
    }
    return events;
}

template <typename Test>
Count sectionsThat(const Slice& slice, Test test) {
    return std::ranges::count_if(slice.scope().sections,
                                 [&](std::size_t index) { return test(slice.profile().sections[index]); });
}

bool hasEveryCall(const Section& section) {
    return !section.spans.byDepth.empty() && !section.tree.calls.empty();
}

/// A recording, whose calls were counted and timed, but are placed in time by samples.
bool isPlacedBySamples(const Section& section) {
    return section.spans.byDepth.empty() && section.samples.size() > 0 && !section.tree.calls.empty();
}

TimeRange between(Time one, Time other) {
    return {std::min(one, other), std::max(one, other)};
}

} // namespace

Tally::Tally(const Slice& whole, Filter filter, const Tally* near)
    : filter_(std::move(filter)), sieve_(whole.profile(), filter_), metrics_(whole.profile().metrics.size()) {
    const std::size_t events = eventsIn(whole, sieve_);
    if (near && events > kQuicklyRead && near->filter_.labels == filter_.labels) {
        const TimeRange old = near->sieve_.range(), now = sieve_.range();
        const Sieve left = sieve_.during(between(old.start, now.start)),
                    right = sieve_.during(between(old.end, now.end));
        if (eventsIn(whole, left) + eventsIn(whole, right) < events) {
            reserveLarge(cells_, near->cells_.size());
            cells_ = near->cells_;
            add(whole, left, now.start < old.start ? 1 : -1);
            add(whole, right, now.end > old.end ? 1 : -1);
            return;
        }
    }
    cells_ = largeColumn<Cost>(whole.tree().size() * (metrics_ + 2));
    if (events <= kQuicklyRead && sectionsThat(whole, hasEveryCall) > 0)
        lengths_ = largeColumn<CallLengths>(whole.tree().size());
    add(whole, sieve_, 1);
}

void Tally::add(const Slice& whole, const Sieve& sieve, Cost sign) {
    for (std::size_t part = 0; part < whole.scope().sections.size(); ++part) {
        const Section& section = whole.profile().sections[whole.scope().sections[part]];
        const Samples& samples = section.samples;
        const std::span<const NodeId> places = whole.sectionPlaces(part);
        sieve.forEachSample(samples, [&, metrics = metrics_](std::size_t row) {
            stopIfCancelled(row);
            const NodeId node = samples.stack[row].node(section.sitePaths);
            Cost* cells = cellsOf(places.empty() ? node : places[node]);
            for (std::size_t metric = 0; metric < metrics; ++metric)
                addTo(cells[metric], sign * samples.weights[metric][row]);
            cells[metrics] += sign;
        });
        addSpans(section, places, sieve, sign);
    }
}

void Tally::addSpans(const Section& section, std::span<const NodeId> places, const Sieve& sieve, Cost sign) {
    const auto placeOf = [&](NodeId node) { return places.empty() ? node : places[node]; };
    const std::size_t metric = section.spans.metric;
    for (std::size_t steps = 0; const std::vector<Span>& level : section.spans.byDepth) {
        for (const Span& span : sieve.spansOf(level)) {
            stopIfCancelled(++steps);
            const Span part = sieve.clipped(span);
            const Cost length = part.end - part.start;
            const NodeId place = placeOf(span.node), caller = section.tree.parent[span.node];
            addTo(cellsOf(place)[metric], sign * length);
            if (caller != kRoot)
                addTo(cellsOf(placeOf(caller))[metric], -sign * length);
            cellsOf(place)[metrics_ + 1] += part.start == span.start ? sign : 0;
            if (!lengths_.empty() && metric == 0)
                lengths_[place].merge({length, length, length});
        }
    }
}

std::vector<Count> Tally::callsUnderWay(const Slice& whole) const {
    std::vector<Count> calls = largeColumn<Count>(whole.tree().size());
    for (std::size_t part = 0; part < whole.scope().sections.size(); ++part) {
        const std::span<const NodeId> places = whole.sectionPlaces(part);
        for (const std::vector<Span>& level : whole.profile().sections[whole.scope().sections[part]].spans.byDepth)
            if (const auto spans = sieve_.spansOf(level); !spans.empty() && spans[0].start < sieve_.range().start)
                ++calls[places.empty() ? spans[0].node : places[spans[0].node]];
    }
    return calls;
}

SharedSlice Tally::sliceOf(const SharedSlice& whole) const {
    const CallTree& from = whole->tree();
    std::vector<Count> calls = callsUnderWay(*whole);
    std::vector<NodeId> extent(from.size());
    for (NodeId node = from.size(); node-- > kRoot;) {
        calls[node] += cellsOf(node)[metrics_ + 1];
        if (node == kRoot || extent[node] > 0 || calls[node] > 0 || cellsOf(node)[metrics_] > 0)
            ++extent[node];
        if (node != kRoot)
            extent[from.parent[node]] += extent[node];
    }

    Reshaped kept{CallTree({metrics_, sectionsThat(*whole, hasEveryCall) > 0, !lengths_.empty()}),
                  std::vector(from.size(), kNoNode)};
    CallTree& tree = kept.tree;
    const bool reachesEnd = sieve_.range().end >= extentOf(whole->profile()).value_or(TimeRange{}).end;
    const std::uint8_t sampled = sectionsThat(*whole, isPlacedBySamples) > 0 ? Sampled : 0;
    tree.reserve(extent[kRoot]);
    for (NodeId node = kRoot; node < from.size(); node = extent[node] > 0 ? node + 1 : from.end[node]) {
        if (extent[node] == 0)
            continue;
        const NodeId place = node == kRoot ? kRoot : tree.append(kept.places[from.parent[node]], from.function[node]);
        kept.places[node] = place;
        tree.end[place] = place + extent[node];
        tree.marks[place] = (reachesEnd ? from.marks[node] & Incomplete : 0) | sampled;
        for (std::size_t metric = 0; metric < metrics_; ++metric)
            tree.costs[metric].self[place] = cellsOf(node)[metric];
        if (!tree.calls.empty())
            tree.calls[place] = calls[node] > 0 && from.shownCalls(node) != kUnknown ? calls[node] : kUnknown;
        if (!lengths_.empty())
            tree.lengths[place] = lengths_[node];
    }
    tree.sumTotals();
    return std::make_shared<Slice>(whole, std::move(kept), filter_);
}

SharedSlice narrowed(const SharedSlice& whole, const Filter& filter) {
    return filter.isEmpty() ? whole : Tally(*whole, filter).sliceOf(whole);
}

std::vector<Cost> sectionTotals(const Profile& profile, const Filter& filter, std::size_t metric) {
    const Sieve sieve(profile, filter);
    std::vector<Cost> totals;
    for (const Section& section : profile.sections) {
        Cost& total = totals.emplace_back(filter.isEmpty() ? section.total(metric) : 0);
        if (filter.isEmpty())
            continue;
        stopIfCancelled();
        sieve.forEachSample(section.samples,
                            [&](std::size_t row) { addTo(total, section.samples.weights[metric][row]); });
        if (section.spans.metric == metric && !section.spans.byDepth.empty())
            for (const Span& span : sieve.spansOf(section.spans.byDepth.front()))
                addTo(total, sieve.clipped(span).end - sieve.clipped(span).start);
    }
    return totals;
}

std::vector<std::string> filterCaveats(const Slice& slice) {
    std::vector<std::string> caveats;
    if (!slice.filter().range)
        return caveats;
    if (sectionsThat(slice, isPlacedBySamples) > 0)
        caveats.emplace_back("Estimated from samples: a range of a recording has no exact times, and no counts.");
    const Count timeless = sectionsThat(slice, [&](const Section& section) {
        return section.total(slice.metricIndex()) != 0 &&
               (!extentOf(section) || firstRowFrom(section.samples, kUnknown + 1) > 0);
    });
    if (timeless > 0)
        caveats.push_back("Cost that has no time is left out, in " + counted(timeless, "section") + ".");
    return caveats;
}

} // namespace capview
