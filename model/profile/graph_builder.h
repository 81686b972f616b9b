#pragma once

#include "model/profile/call_graph.h"
#include "model/profile/id_map.h"

namespace capview {

/// Builds a call graph, or a flat profile, from functions and arcs that come in any order and may repeat.
class GraphBuilder {
public:
    explicit GraphBuilder(Columns columns = {});

    /// Finds or adds a function. Its calls are unknown until some are added.
    GraphRow row(FunctionId function);
    /// Finds or adds an arc.
    ArcId arc(GraphRow caller, GraphRow callee);

    /// Adds to the function's self cost and to its total.
    void addSelf(GraphRow row, std::size_t metric, Cost cost) {
        addTo(graph_.costs[metric].self[row], cost);
        addTotal(row, metric, cost);
    }
    /// Adds to the arc's cost and, unless the caller calls itself, to the caller's total.
    void addArcCost(ArcId arc, std::size_t metric, Cost cost) {
        addTo(graph_.arcs.costs[metric][arc], cost);
        if (graph_.arcs.caller[arc] != graph_.arcs.callee[arc])
            addTotal(graph_.arcs.caller[arc], metric, cost);
    }
    void addTotal(GraphRow row, std::size_t metric, Cost cost) { addTo(graph_.costs[metric].total[row], cost); }
    void addCalls(GraphRow row, Count calls);
    /// Leaves the callee's own count as it is.
    void addArcCalls(ArcId arc, Count calls) { addOrUnknown(graph_.arcs.calls[arc], calls); }
    /// Gives each function that has no count of its own the sum of the arcs that lead to it.
    void countCallsFromArcs();
    /// Adds all the figures of another graph, by function.
    void absorb(const CallGraph& source);

    /// The rows so far, for reading and setting figures directly.
    CallGraph& rows() { return graph_; }

    enum class Totals {
        Measured,       ///< As added, which may count recursion through a cycle again and again.
        RecursionOnce,  ///< As added, by a reader that can tell the outermost call from those inside it.
        Final,          ///< The same, and to be believed even where the arcs of a cycle account for less.
        Estimated,      ///< As added, from a tool that shared them out by call count.
        FromCallCounts, ///< Missing: they, and the arcs' costs, are worked out as gprof does.
    };
    /// Ends the builder's use. No total exceeds the cost of the whole profile.
    CallGraph finish(Totals totals = Totals::Measured);
    /// A builder for the next section, in place of one whose use has ended. A new one would have to clear a table of
    /// all the profile's functions.
    GraphBuilder successor(Columns columns);

private:
    struct Node {
        /// Where the function's first run of arcs starts; `kHashed` once it has a second.
        ArcId firstArc = kNone;
        /// The latest arc that leads here, and its caller.
        ArcId lastArcIn = kNone;
        GraphRow lastCaller = kNone;
    };
    static constexpr std::uint32_t kNone = ~0U, kHashed = kNone - 1;

    void turnTo(GraphRow caller);

    CallGraph graph_;
    bool hasCalls_;
    std::vector<GraphRow> rowOfFunction_;
    std::vector<Node> nodes_;
    GraphRow caller_ = kNone;
    /// Most files list each caller once, and its arcs are then found without hashing.
    IdMap<std::uint64_t, ArcId> arcsOfReturningCallers_;
};

/// The sum of finished graphs, by function.
CallGraph mergedGraph(std::span<const CallGraph* const> graphs, Columns columns);

} // namespace capview
