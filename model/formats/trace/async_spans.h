#pragma once

#include "model/profile/span_builder.h"

namespace capview {

/// Work that one event begins and another ends, on any thread, while other such work goes on. Spans with one id nest.
class AsyncSpans {
public:
    /// Spans that are left out.
    struct Flaws {
        Count unpaired = 0, withoutLane = 0;
    };

    /// `function` is `kNoFunction` for an end, which belongs to the latest open begin with its id and name.
    void add(std::string_view id, std::string_view name, FunctionId function, Time time);

    /// Puts the spans on as few lanes as it takes for none to overlap without nesting. Ends this object's use.
    std::vector<SpanBuilder> lanes(std::size_t mostLanes, Flaws& flaws);

private:
    struct Edge {
        std::size_t id, name; ///< Hashes.
        Time time;
        FunctionId function;
    };
    struct Span {
        std::size_t id;
        Time start, end;
        FunctionId function;
    };

    static bool pair(std::span<const Edge> edges, std::vector<Span>& spans);
    std::vector<Span> paired();

    std::vector<Edge> edges_;
};

} // namespace capview
