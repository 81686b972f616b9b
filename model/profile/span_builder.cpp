#include "model/profile/span_builder.h"

#include "model/base/limits.h"
#include "model/base/pages.h"
#include "model/base/progress.h"

#include <algorithm>
#include <utility>

namespace capview {
namespace {

/// Writers round a span's start and its length apart, mostly to whole microseconds.
constexpr Cost kRoundingNanoseconds = 2000;

std::uint32_t hashOf(std::string_view name) {
    return name.empty() ? 0 : 1 + std::hash<std::string_view>()(name) % ((1U << 30) - 1);
}

} // namespace

void SpanBuilder::addSpan(FunctionId function, Time start, Cost length) {
    addTo(length, start);
    // Memory that is not touched yet costs nothing, and copying does.
    if (constexpr std::size_t kLarge = 8 << 10; spans_.size() == spans_.capacity() && spans_.size() >= kLarge)
        spans_.reserve(8 * spans_.size());
    spans_.push_back({start, length, function});
}

void SpanBuilder::addBegin(FunctionId function, Time time, std::string_view name) {
    edges_.push_back({time, function, hashOf(name), Edge::Begin});
}

void SpanBuilder::addEnd(Time time, std::string_view name) {
    edges_.push_back({time, kNoFunction, hashOf(name), Edge::End});
}

void SpanBuilder::addGap() {
    edges_.push_back({edges_.empty() ? kUnknown : edges_.back().time, kNoFunction, 0, Edge::Gap});
}

bool SpanBuilder::Span::encloses(const Span& later) const {
    if (depth > 0 && later.depth > 0)
        return depth < later.depth;
    // One that straddles this span's end belongs to the side that has more of it.
    return later.start < end && (later.end <= end || difference(later.end, end) <= difference(end, later.start));
}

void SpanBuilder::sortSpans(std::vector<Span>& spans) {
    const auto byStart = [](const Span& a, const Span& b) { return a.startsBefore(b); };
    // Of two spans with the same times, the caller is the later one if this writer puts callers after callees.
    std::ptrdiff_t callersLast = 0;
    for (std::size_t index = 1; index < spans.size(); ++index) {
        const Span &before = spans[index - 1], &after = spans[index];
        callersLast += after.startsBefore(before) && after.end >= before.end;
        callersLast -= before.startsBefore(after) && before.end >= after.end;
    }
    if (callersLast > 0)
        std::ranges::reverse(spans);
    if (!std::ranges::is_sorted(spans, byStart))
        std::ranges::stable_sort(spans, byStart);
}

/// Gives each begin its end. An end belongs to the latest open begin, unless the names or a gap show that an event is
/// lost or out of order.
class SpanBuilder::Pairing {
public:
    Pairing(std::vector<Edge> edges, Flaws& flaws) : edges_(std::move(edges)), flaws_(flaws) {
        if (!std::ranges::is_sorted(edges_, {}, &Edge::time))
            std::ranges::stable_sort(edges_, {}, &Edge::time);
        for (const Edge& edge : edges_) {
            const int step = (edge.kind == Edge::Begin) - (edge.kind == Edge::End);
            unended_ += step;
            names_[edge.name].unended += step;
        }
        pairs_.reserve((edges_.size() + std::max<Count>(unended_, 0)) / 2);
    }

    /// In order of start. What is still open lasts until `last`, or the last edge.
    std::vector<Span> spans(Time last) {
        for (auto edge = edges_.begin(); edge != edges_.end(); ++edge) {
            if (edge->kind == Edge::End && edge->name != 0 && (open_.empty() || open_.back().name != edge->name))
                fetchOwnBegin(edge);
            if (edge->kind == Edge::Begin)
                begin(*edge);
            else if (edge->kind == Edge::End)
                end(*edge);
            else
                bridge(*edge);
            last = std::max(last, edge->time);
        }
        while (!open_.empty())
            close(last, true);
        if (isCrossed_) {
            for (Span& span : pairs_)
                span.depth = 0;
            std::ranges::stable_sort(pairs_, [](const Span& a, const Span& b) { return a.startsBefore(b); });
        }
        return std::move(pairs_);
    }

private:
    /// How far an event is looked for among its neighbours.
    static constexpr std::ptrdiff_t kReach = 64;
    static constexpr std::uint32_t kLostBegin = ~std::uint32_t{0};

    struct Open {
        std::uint32_t pair, name;
    };
    struct Name {
        Count unended = 0; ///< Its begins less its ends, apart from those already put down to a loss.
        Count open = 0;
    };

    void begin(const Edge& edge) {
        open_.push_back({static_cast<std::uint32_t>(pairs_.size()), edge.name});
        pairs_.push_back({edge.time, edge.time, edge.function, ++depth_});
        ++names_[edge.name].open;
    }

    void close(Time time, bool isEndLost) {
        const Open call = open_.back();
        open_.pop_back();
        if (call.pair == kLostBegin)
            return;
        --depth_;
        pairs_[call.pair].end = time;
        pairs_[call.pair].incomplete = isEndLost;
        Name& name = names_[call.name];
        --name.open;
        name.unended -= isEndLost;
        unended_ -= isEndLost;
        flaws_.unended += isEndLost;
    }

    /// Whether the innermost call can be one that no end names.
    bool mayLackEnd() { return names_[open_.back().name].unended > 0; }

    /// A gap held whichever kind of event the thread is short of.
    void bridge(const Edge& gap) {
        if (unended_ < 0) {
            open_.push_back({kLostBegin, 0});
            ++unended_;
        } else if (unended_ > 0 && !open_.empty() && open_.back().pair != kLostBegin && mayLackEnd()) {
            close(gap.time, true);
        }
    }

    /// The two events of a call that took no time may come in either order.
    void fetchOwnBegin(std::vector<Edge>::iterator end) {
        if (const Name& name = names_[end->name]; name.open > 0 || name.unended != 0)
            return;
        for (auto next = end; next != edges_.end() && next->time == end->time && next - end < kReach; ++next)
            if (next->kind == Edge::Begin && next->name == end->name)
                return static_cast<void>(std::rotate(end, next, next + 1));
    }

    void end(const Edge& edge) {
        const bool isOrphan = edge.name == 0 || names_[edge.name].unended < 0;
        for (; !open_.empty() && open_.back().pair == kLostBegin && !isOrphan; --unended_)
            open_.pop_back();
        const bool isOpen = names_[edge.name].open > 0;
        while (edge.name != 0 && isOpen && !isOrphan && open_.back().name != edge.name &&
               (open_.back().pair == kLostBegin || mayLackEnd()))
            close(edge.time, true);

        if (open_.empty() || open_.back().pair == kLostBegin)
            return leaveOut(edge);
        if (edge.name == 0 || edge.name == open_.back().name)
            return close(edge.time, false);
        if (mayLackEnd()) {
            // Some writers give an end a name of its own.
            --names_[open_.back().name].unended;
            ++names_[edge.name].unended;
            return close(edge.time, false);
        }
        const auto outermost = open_.rbegin() + std::min(kReach, std::ssize(open_));
        const auto own = std::ranges::find(open_.rbegin(), outermost, edge.name, &Open::name);
        if (isOrphan || own == outermost) {
            ++unended_;
            return countUnbegun(edge);
        }
        // Events with one time are out of order, or the calls overlap. Their times must tell how they nest.
        std::rotate(open_.rbegin(), own, own + 1);
        isCrossed_ = true;
        close(edge.time, false);
    }

    void leaveOut(const Edge& end) {
        if (open_.empty())
            ++unended_;
        else
            open_.pop_back();
        countUnbegun(end);
    }

    void countUnbegun(const Edge& end) {
        ++names_[end.name].unended;
        ++flaws_.unbegun;
    }

    std::vector<Edge> edges_;
    Flaws& flaws_;
    IdMap<std::uint32_t, Name> names_;
    Count unended_ = 0; ///< As for a name, over all names.
    std::vector<Span> pairs_;
    std::vector<Open> open_;
    std::uint32_t depth_ = 0; ///< Not counting the lost begins.
    bool isCrossed_ = false;
};

Count SpanBuilder::nest(std::span<const Span> pairs, std::span<const Span> spans, const auto& enter,
                        const auto& leave) {
    std::vector<Span> open;
    Count overlapping = 0;
    Cost now = kUnknown;
    const auto close = [&] {
        leave(now = open.back().end, open.back().incomplete != 0);
        open.pop_back();
    };
    for (auto pair = pairs.begin(), whole = spans.begin(); pair != pairs.end() || whole != spans.end();) {
        const bool takeWhole = pair == pairs.end() || (whole != spans.end() && whole->startsBefore(*pair));
        const Span& given = takeWhole ? *whole++ : *pair++;
        stopIfCancelled(takeWhole ? whole - spans.begin() : pair - pairs.begin());
        while (!open.empty() && !open.back().encloses(given))
            close();
        // A thread does one thing at a time, so what overlaps is cut and no moment counts twice.
        now = std::max(now, given.start);
        const Time end = std::max(now, open.empty() ? given.end : std::min(given.end, open.back().end));
        overlapping += difference(given.end, given.start) - difference(end, now) > kRoundingNanoseconds;
        open.emplace_back(given).end = end;
        enter(takeWhole ? std::span(spans.begin(), whole) : std::span(pairs.begin(), pair), now, open.size());
    }
    while (!open.empty())
        close();
    return overlapping;
}

SpanBuilder::Flaws SpanBuilder::finish(EventBuilder events) {
    Flaws flaws;
    std::vector<Span> spans = std::move(spans_);
    sortSpans(spans);
    const Time last = spans.empty() ? kUnknown : std::ranges::max(spans, {}, &Span::end).end;
    const std::vector<Span> pairs = Pairing(std::move(edges_), flaws).spans(last);
    // Counting first takes less time than copying the spans and the tree as they grow.
    std::vector<std::size_t> counts;
    const auto count = [&](std::span<const Span>, Time, std::size_t depth) {
        limits::checkDepth(depth);
        counts.resize(std::max(counts.size(), depth));
        ++counts[depth - 1];
    };
    flaws.overlapping = nest(pairs, spans, count, [](Time, bool) {});
    events.expect(counts);
    const auto enter = [&](std::span<const Span> used, Time start, std::size_t) {
        events.enter(used.back().function, start);
        // The section keeps the spans too, so ours go as they are used.
        if (constexpr std::size_t kStep = 16 << 10; used.size() % kStep == 0)
            discard(std::as_bytes(used.last(kStep)));
    };
    nest(pairs, spans, enter, [&](Time end, bool incomplete) { events.leave(end, incomplete); });
    return flaws;
}

} // namespace capview
