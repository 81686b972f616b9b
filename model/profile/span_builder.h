#pragma once

#include "model/profile/event_builder.h"

namespace capview {

/// Collects one thread's spans and its begin and end events, which may come in any order, and nests them.
class SpanBuilder {
public:
    /// What had to be repaired.
    struct Flaws {
        Count unbegun = 0, unended = 0, overlapping = 0;
    };

    void addSpan(FunctionId function, Time start, Cost length);
    /// Names keep an end whose begin is lost from ending another call. They may be empty.
    void addBegin(FunctionId function, Time time, std::string_view name = {});
    void addEnd(Time time, std::string_view name = {});
    /// A begin or an end may have been lost since the last one.
    void addGap();
    bool empty() const { return spans_.empty() && edges_.empty(); }

    /// Ends the builder's use. A call with no end lasts as long as it can have, and is marked as incomplete.
    Flaws finish(EventBuilder events);

private:
    struct Span {
        Time start, end;
        FunctionId function;
        std::uint32_t depth : 31 = 0; ///< From 1 among begin and end events, whose nesting is certain; otherwise 0.
        std::uint32_t incomplete : 1 = 0;

        bool startsBefore(const Span& other) const {
            return start != other.start ? start < other.start : end > other.end;
        }
        bool encloses(const Span& later) const;
    };
    struct Edge {
        enum Kind : std::uint32_t { Begin, End, Gap };

        Time time;
        FunctionId function;
        std::uint32_t name : 30; ///< A hash; 0 for none.
        Kind kind : 2;
    };
    class Pairing;

    static void sortSpans(std::vector<Span>& spans);
    /// Goes through the calls of both lists, which are sorted, and returns how many had to be cut. `enter` is given
    /// a call's list up to that call, its start and its depth.
    static Count nest(std::span<const Span> pairs, std::span<const Span> spans, const auto& enter, const auto& leave);

    std::vector<Span> spans_;
    std::vector<Edge> edges_;
};

} // namespace capview
