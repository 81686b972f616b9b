#include "model/query/narrowing.h"

#include "model/base/counts.h"
#include "model/base/progress.h"

#include <array>
#include <utility>

namespace capview {
namespace {

/// So many are read in a few milliseconds. Beyond that a tally must be made from the one before, which sums allow but
/// the lengths of calls do not.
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
    const bool hasLengths = events <= kQuicklyRead && sectionsThat(whole, hasEveryCall) > 0;
    if (near && !hasLengths && near->filter_.labels == filter_.labels) {
        const TimeRange old = near->sieve_.range(), now = sieve_.range();
        const Sieve left = sieve_.during(between(old.start, now.start)),
                    right = sieve_.during(between(old.end, now.end));
        if (eventsIn(whole, left) + eventsIn(whole, right) < events) {
            cells_.reserve(near->cells_.size());
            cells_ = near->cells_;
            add(whole, left, now.start < old.start ? 1 : -1);
            add(whole, right, now.end > old.end ? 1 : -1);
            return;
        }
    }
    cells_ = std::vector<Cost>(whole.tree().size() * (metrics_ + 2));
    if (hasLengths)
        lengths_ = std::vector<CallLengths>(whole.tree().size());
    add(whole, sieve_, 1);
}

void Tally::add(const Slice& whole, const Sieve& sieve, Cost sign) {
    for (std::size_t part = 0; part < whole.scope().sections.size(); ++part) {
        const Section& section = whole.profile().sections[whole.scope().sections[part]];
        const std::span<const NodeId> places = whole.sectionPlaces(part);
        addSamples(section, places, sieve, sign);
        addSpans(section, places, sieve, sign);
    }
}

void Tally::addSamples(const Section& section, std::span<const NodeId> places, const Sieve& sieve, Cost sign) {
    // Each step is a wait for memory, and in short loops of their own many such waits overlap.
    constexpr std::size_t kBatch = 512;
    const Samples& samples = section.samples;
    std::array<std::size_t, kBatch> rows{};
    std::array<NodeId, kBatch> nodes{};
    std::size_t count = 0;
    const auto addBatch = [&] {
        stopIfCancelled();
        const std::span batch(nodes.data(), std::exchange(count, 0));
        for (std::size_t index = 0; index < batch.size(); ++index)
            batch[index] = samples.stack[rows[index]].node(section.sitePaths);
        for (NodeId& node : places.empty() ? batch.first(0) : batch)
            node = places[node];
        for (const NodeId node : batch)
            cellsOf(node)[metrics_] += sign;
        for (std::size_t metric = 0; metric < metrics_; ++metric)
            for (std::size_t index = 0; index < batch.size(); ++index)
                addTo(cellsOf(batch[index])[metric], sign * samples.weights[metric][rows[index]]);
    };
    sieve.forEachSample(samples, [&](std::size_t row) {
        rows[count++] = row;
        if (count == kBatch)
            addBatch();
    });
    addBatch();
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
    std::vector<Count> calls(whole.tree().size());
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
    const std::uint8_t keptMarks = ReallyCalled | (reachesEnd ? Incomplete : 0);
    const std::uint8_t sampled = sectionsThat(*whole, isPlacedBySamples) > 0 ? Sampled : 0;
    tree.reserve(extent[kRoot]);
    for (NodeId node = kRoot; node < from.size(); node = extent[node] > 0 ? node + 1 : from.end[node]) {
        if (extent[node] == 0)
            continue;
        const NodeId place = node == kRoot ? kRoot : tree.append(kept.places[from.parent[node]], from.function[node]);
        kept.places[node] = place;
        tree.end[place] = place + extent[node];
        tree.marks[place] = (from.marks[node] & keptMarks) | sampled;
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
        const Samples& samples = section.samples;
        if (const auto [first, end] = sieve.rowsOf(samples);
            first < end && filter.labels.empty() && samples.weights[metric].stored().size() == 1)
            total = multiplied(samples.weights[metric][0], static_cast<Cost>(end - first));
        else
            sieve.forEachSample(samples, [&](std::size_t row) { addTo(total, samples.weights[metric][row]); });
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
