#include "model/analysis/graph_excerpt.h"

#include "model/analysis/callers.h"
#include "model/base/error.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>
#include <bitset>
#include <ranges>

namespace capview {
namespace {

using Arc = GraphExcerpt::Arc;

constexpr std::size_t kMostBoxes = 80;
/// More take seconds to lay out, and cannot be followed by eye.
constexpr std::size_t kMostArcs = 160;

void markCycles(std::vector<Arc>& arcs) {
    std::array<std::bitset<kMostBoxes>, kMostBoxes> reaches;
    for (const Arc& arc : arcs)
        reaches[arc.caller][arc.callee] = true;
    for (std::size_t through = 0; through < kMostBoxes; ++through)
        for (std::bitset<kMostBoxes>& reached : reaches)
            if (reached[through])
                reached |= reaches[through];
    for (Arc& arc : arcs)
        arc.isInCycle = reaches[arc.callee][arc.caller];
}

/// Each box keeps its recursion and its heaviest caller, and the heaviest of the other arcs take the room that is left.
/// Of those under `least`, only the first box's and those of cycles are kept.
void thinOut(GraphExcerpt& excerpt, Cost least) {
    std::ranges::stable_sort(excerpt.arcs, std::greater(), &Arc::cost);
    std::bitset<kMostBoxes> isCalled;
    std::vector<Arc> kept, others;
    for (const Arc& arc : excerpt.arcs) {
        const bool isRecursion = arc.caller == arc.callee;
        if (isRecursion || !isCalled[arc.callee])
            kept.push_back(arc);
        else if (arc.cost >= least || arc.caller == 0 || arc.callee == 0 || arc.isInCycle)
            others.push_back(arc);
        isCalled[arc.callee] = isCalled[arc.callee] || !isRecursion;
    }
    const std::size_t room = std::min(others.size(), kMostArcs - kept.size());
    kept.insert(kept.end(), others.begin(), others.begin() + static_cast<std::ptrdiff_t>(room));
    excerpt.arcsLeftOut = excerpt.arcs.size() - kept.size();
    excerpt.arcs = std::move(kept);
}

GraphExcerpt withArcs(const Slice& slice, const std::vector<FunctionId>& functions, std::string caption,
                      Cost leastArc = kUnknown) {
    GraphExcerpt excerpt{.caption = std::move(caption)};
    for (const FunctionId function : functions)
        excerpt.boxes.push_back(*slice.costOf(function));
    for (std::size_t caller = 0; const Neighbours& neighbours : neighboursOf(slice, functions)) {
        for (const Edge& edge : neighbours.callees)
            if (const std::size_t callee = excerpt.boxOf(edge.function); callee < functions.size())
                excerpt.arcs.push_back({caller, callee, edge.calls, edge.cost});
        ++caller;
    }
    markCycles(excerpt.arcs);
    thinOut(excerpt, leastArc);
    if (excerpt.arcsLeftOut > 0)
        excerpt.caption += ", without " + counted(excerpt.arcsLeftOut, "lighter arc");
    return excerpt;
}

GraphExcerpt heaviestFunctions(const Slice& slice, double leastPercent) {
    std::vector<const FunctionCost*> rows;
    for (const FunctionCost& row : slice.functions())
        if (std::abs(slice.share(row.total).value_or(0)) >= leastPercent)
            rows.push_back(&row);
    const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(rows.size(), kMostBoxes));
    std::ranges::partial_sort(rows, end, {}, [](const FunctionCost* row) { return std::pair(-row->total, row); });
    std::vector<FunctionId> functions;
    std::transform(rows.begin(), end, std::back_inserter(functions), std::mem_fn(&FunctionCost::function));
    const std::size_t all = slice.functions().size();
    return withArcs(slice, functions,
                    (functions.size() < all ? "The heaviest " + formatCount(functions.size()) + " of " : "All ") +
                        counted(all, "function"));
}

GraphExcerpt excerptAround(const Slice& slice, FunctionId function, double leastPercent) {
    constexpr std::size_t kMostNear = 12, kMostFar = 2;
    constexpr double kLeastFarPercent = 5;
    std::vector<FunctionId> functions{function};
    const auto isNew = [&](const Edge& edge) {
        const FunctionCost* costs = slice.costOf(edge.function);
        return costs && std::abs(slice.share(costs->total).value_or(0)) >= leastPercent &&
               std::ranges::count(functions, edge.function) == 0;
    };
    const auto isHeavy = [whole = slice.costOf(function)->total](const Edge& edge) {
        return edge.cost > 0 && shareOf(edge.cost, whole).value_or(0) >= kLeastFarPercent;
    };
    const Neighbours near = neighboursOf(slice, function);
    std::size_t leftOut = 0;
    std::vector<FunctionId> heavy;
    std::vector<std::vector<Edge> Neighbours::*> sides;
    for (const auto side : {&Neighbours::callers, &Neighbours::callees})
        for (std::size_t count = 0; const Edge& edge : near.*side) {
            if (!isNew(edge))
                continue;
            if (++count > kMostNear) {
                ++leftOut;
                continue;
            }
            functions.push_back(edge.function);
            if (isHeavy(edge)) {
                heavy.push_back(edge.function);
                sides.push_back(side);
            }
        }
    for (std::size_t index = 0; const Neighbours& far : neighboursOf(slice, heavy))
        for (const Edge& edge : far.*sides[index++] | std::views::take(kMostFar))
            if (isNew(edge) && isHeavy(edge))
                functions.push_back(edge.function);
    return withArcs(slice, functions,
                    "Around " + briefName(slice.nameOfFunction(function)) +
                        (leftOut > 0 ? ", without " + counted(leftOut, "lighter neighbour") : ""),
                    slice.costOf(function)->total / 100);
}

} // namespace

double GraphExcerpt::weightOf(const Arc& arc) const {
    const Cost heaviest = std::ranges::max(arcs, {}, &Arc::cost).cost;
    return arc.cost <= 0 ? 0 : static_cast<double>(arc.cost) / static_cast<double>(heaviest);
}

std::size_t GraphExcerpt::boxOf(FunctionId function) const {
    return std::ranges::find(boxes, function, &FunctionCost::function) - boxes.begin();
}

GraphExcerpt excerptOf(const Slice& slice, FunctionId centre, double leastPercent) {
    GraphExcerpt excerpt =
        centre == kNoFunction ? heaviestFunctions(slice, leastPercent) : excerptAround(slice, centre, leastPercent);
    if (excerpt.boxes.empty())
        throw Error("there are no functions to draw");
    return excerpt;
}

std::vector<std::string> labelOf(const Arc& arc, const Metric& metric) {
    std::vector<std::string> lines;
    // The cost of a call inside a cycle is often booked on the outermost one.
    if (arc.cost != kUnknown && (arc.cost != 0 || !arc.isInCycle))
        lines.push_back(formatBriefCost(arc.cost, metric));
    if (arc.calls != kUnknown)
        lines.push_back(formatBriefCost(arc.calls, {}) + "×");
    return lines;
}

} // namespace capview
