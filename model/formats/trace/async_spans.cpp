#include "model/formats/trace/async_spans.h"

#include <algorithm>
#include <queue>

namespace capview {
namespace {

template <typename Value>
using LeastFirst = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

} // namespace

void AsyncSpans::add(std::string_view id, std::string_view name, FunctionId function, Time time) {
    const std::hash<std::string_view> hash;
    edges_.push_back({hash(id), hash(name), time, function});
}

/// Says whether each end came after a begin that was no later.
bool AsyncSpans::pair(std::span<const Edge> edges, std::vector<Span>& spans) {
    std::vector<const Edge*> open;
    bool isInOrder = true;
    for (const Edge& edge : edges) {
        if (edge.function != kNoFunction) {
            open.push_back(&edge);
        } else if (open.empty() || open.back()->time > edge.time) {
            isInOrder = false;
        } else {
            spans.push_back({edge.id, open.back()->time, edge.time, open.back()->function});
            open.pop_back();
        }
    }
    return isInOrder;
}

std::vector<AsyncSpans::Span> AsyncSpans::paired() {
    const auto keyOf = [](const Edge& edge) { return std::pair(edge.id, edge.name); };
    std::vector<Edge> edges = std::move(edges_);
    std::ranges::stable_sort(edges, {}, keyOf);
    std::vector<Span> spans;
    for (auto first = edges.begin(), last = first; first != edges.end(); first = last) {
        last = std::find_if(first, edges.end(), [&](const Edge& edge) { return keyOf(edge) != keyOf(*first); });
        // clang gives all its spans one id and name, and writes each begin next to its end.
        if (const std::size_t before = spans.size(); !pair({first, last}, spans)) {
            spans.resize(before);
            std::ranges::stable_sort(first, last, {}, &Edge::time);
            pair({first, last}, spans);
        }
    }
    // Callers end last, which decides between spans with the same times.
    std::ranges::reverse(spans);
    std::ranges::stable_sort(
        spans, [](const Span& a, const Span& b) { return a.start != b.start ? a.start < b.start : a.end > b.end; });
    return spans;
}

std::vector<SpanBuilder> AsyncSpans::lanes(std::size_t mostLanes, Flaws& flaws) {
    using Use = std::pair<Time, std::size_t>; // Until when, and which lane.
    const std::size_t edges = edges_.size();
    const std::vector<Span> spans = paired();
    flaws.unpaired += static_cast<Count>(edges - 2 * spans.size());

    std::vector<SpanBuilder> lanes;
    LeastFirst<Use> busy;
    LeastFirst<std::size_t> free;
    IdMap<std::size_t, std::vector<Use>> openOfId;
    for (const Span& span : spans) {
        std::vector<Use>& open = openOfId[span.id];
        while (!open.empty() && open.back().first <= span.start)
            open.pop_back();
        for (; !busy.empty() && busy.top().first <= span.start; busy.pop())
            free.push(busy.top().second);

        if (!open.empty() && span.end <= open.back().first) {
            open.emplace_back(span.end, std::size_t{open.back().second});
        } else if (free.empty() && lanes.size() >= mostLanes) {
            ++flaws.withoutLane;
            continue;
        } else {
            if (free.empty()) {
                free.push(lanes.size());
                lanes.emplace_back();
            }
            busy.push(open.emplace_back(span.end, free.top()));
            free.pop();
        }
        lanes[open.back().second].addSpan(span.function, span.start, difference(span.end, span.start));
    }
    return lanes;
}

} // namespace capview
