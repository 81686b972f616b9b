#pragma once

#include "model/profile/tree_builder.h"

namespace capview {

/// Adds one thread's calls to a tree, with their counts and lengths, from events that come in order of time.
class EventBuilder {
public:
    /// Calls and their lengths are noted if the tree has columns for both.
    EventBuilder(TreeBuilder& tree, std::size_t metric) : tree_(tree), metric_(metric) {}

    void enter(FunctionId function, Cost time);
    /// Ends the innermost call.
    void leave(Cost time, bool incomplete = false);

private:
    struct Open {
        NodeId node;
        Cost start, inCallees;
    };
    TreeBuilder& tree_;
    std::size_t metric_;
    std::vector<Open> open_;
};

/// Collects one thread's spans and its begin and end events, which may come in any order, and nests them.
class SpanBuilder {
public:
    /// What had to be repaired.
    struct Flaws {
        Count unbegun = 0, unended = 0, overlapping = 0;
    };

    void addSpan(FunctionId function, Cost start, Cost length);
    void addBegin(FunctionId function, Cost time) { edges_.push_back({time, function}); }
    void addEnd(Cost time) { edges_.push_back({time, kNoFunction}); }
    bool empty() const { return spans_.empty() && edges_.empty(); }

    /// Ends the builder's use. A call with no end lasts until the thread's last event, and is marked as incomplete.
    void finish(EventBuilder events, Flaws& flaws);

private:
    struct Span {
        Cost start, end;
        FunctionId function;
        std::uint32_t depth : 31 = 0; ///< From 1 among begin and end events, whose nesting is certain; otherwise 0.
        std::uint32_t incomplete : 1 = 0;

        bool startsBefore(const Span& other) const {
            return start != other.start ? start < other.start : end > other.end;
        }
        bool encloses(const Span& later) const;
    };
    struct Edge {
        Cost time;
        FunctionId function; ///< `kNoFunction` for an end.
    };

    void sortSpans();
    std::vector<Span> pairedEdges(Flaws& flaws);

    std::vector<Span> spans_;
    std::vector<Edge> edges_;
};

} // namespace capview
