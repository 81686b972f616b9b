#include "model/profile/span_builder.h"

#include <algorithm>
#include <utility>

namespace capview {
namespace {

/// Writers round a span's start and its length apart, mostly to whole microseconds.
constexpr Cost kRoundingNanoseconds = 2000;

} // namespace

void EventBuilder::enter(FunctionId function, Cost time) {
    open_.push_back({tree_.child(open_.empty() ? kRoot : open_.back().node, function), time, 0});
}

void EventBuilder::leave(Cost time, bool incomplete) {
    const Open call = open_.back();
    open_.pop_back();
    const Cost length = difference(time, call.start);
    CallTree& rows = tree_.rows();
    tree_.addSelf(call.node, metric_, length - call.inCallees);
    if (!rows.calls.empty()) {
        ++rows.calls[call.node];
        if (metric_ == 0)
            rows.lengths[call.node].merge({length, length, length});
    }
    if (incomplete)
        rows.marks[call.node] |= Incomplete;
    if (!open_.empty())
        addTo(open_.back().inCallees, length);
}

void SpanBuilder::addSpan(FunctionId function, Cost start, Cost length) {
    addTo(length, start);
    spans_.push_back({start, length, function});
}

bool SpanBuilder::Span::encloses(const Span& later) const {
    if (depth > 0 && later.depth > 0)
        return depth < later.depth;
    // One that straddles this span's end belongs to the side that has more of it.
    return later.start < end && (later.end <= end || difference(later.end, end) <= difference(end, later.start));
}

void SpanBuilder::sortSpans() {
    // Of two spans with the same times, the caller is the later one if this writer puts callers after callees.
    std::ptrdiff_t callersLast = 0;
    for (std::size_t index = 1; index < spans_.size(); ++index) {
        const Span &before = spans_[index - 1], &after = spans_[index];
        callersLast += after.startsBefore(before) && after.end >= before.end;
        callersLast -= before.startsBefore(after) && before.end >= after.end;
    }
    if (callersLast > 0)
        std::ranges::reverse(spans_);
    std::ranges::stable_sort(spans_, [](const Span& a, const Span& b) { return a.startsBefore(b); });
}

std::vector<SpanBuilder::Span> SpanBuilder::pairedEdges(Flaws& flaws) {
    std::ranges::stable_sort(edges_, {}, &Edge::time);
    Cost last = edges_.empty() ? 0 : edges_.back().time;
    for (const Span& span : spans_)
        last = std::max(last, span.end);
    std::vector<Span> pairs;
    std::vector<std::size_t> open;
    for (const Edge& edge : std::exchange(edges_, {})) {
        if (edge.function != kNoFunction) {
            open.push_back(pairs.size());
            pairs.push_back({edge.time, last, edge.function, static_cast<std::uint32_t>(open.size()), true});
        } else if (open.empty()) {
            ++flaws.unbegun;
        } else {
            pairs[open.back()].end = edge.time;
            pairs[open.back()].incomplete = false;
            open.pop_back();
        }
    }
    flaws.unended += std::ssize(open);
    return pairs;
}

void SpanBuilder::finish(EventBuilder events, Flaws& flaws) {
    const std::vector<Span> pairs = pairedEdges(flaws);
    sortSpans();
    const std::vector<Span> spans = std::move(spans_);
    std::vector<Span> open;
    Cost now = kUnknown;
    const auto leave = [&] {
        events.leave(now = open.back().end, open.back().incomplete);
        open.pop_back();
    };
    for (auto pair = pairs.begin(), whole = spans.begin(); pair != pairs.end() || whole != spans.end();) {
        const bool takeWhole = pair == pairs.end() || (whole != spans.end() && whole->startsBefore(*pair));
        const Span& given = takeWhole ? *whole++ : *pair++;
        while (!open.empty() && !open.back().encloses(given))
            leave();
        // A thread does one thing at a time, so what overlaps is cut and no moment counts twice.
        Span span = given;
        span.start = now = std::max(now, given.start);
        span.end = std::max(now, open.empty() ? given.end : std::min(given.end, open.back().end));
        flaws.overlapping +=
            difference(given.end, given.start) - difference(span.end, span.start) > kRoundingNanoseconds;
        events.enter(span.function, span.start);
        open.push_back(span);
    }
    while (!open.empty())
        leave();
}

} // namespace capview
