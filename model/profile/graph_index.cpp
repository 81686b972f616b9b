#include "model/profile/graph_index.h"

#include <algorithm>
#include <numeric>

namespace capview {

constexpr std::uint32_t kUnset = ~0U;

GraphIndex::GraphIndex(const CallGraph& graph)
    : arcs_(graph.arcs.size()), firstArc_(graph.size() + 1), group_(graph.size(), kUnset) {
    for (const GraphRow caller : graph.arcs.caller)
        ++firstArc_[caller];
    std::partial_sum(firstArc_.begin(), firstArc_.end(), firstArc_.begin());
    for (ArcId arc = graph.arcs.size(); arc-- > 0;)
        arcs_[--firstArc_[graph.arcs.caller[arc]]] = arc;
    findGroups(graph);
}

/// Tarjan's strongly connected components, with the search's stack on the heap.
void GraphIndex::findGroups(const CallGraph& graph) {
    struct Visit {
        GraphRow row;
        std::uint32_t nextArc, earliestReached;
    };
    std::vector<Visit> path;
    Column open, placeInOpen(graph.size(), kUnset);
    const auto enter = [&](GraphRow row) {
        placeInOpen[row] = open.size();
        open.push_back(row);
        path.push_back({row, firstArc_[row], placeInOpen[row]});
    };
    const auto closeGroup = [&](std::uint32_t from) {
        for (; open.size() > from; open.pop_back()) {
            group_[open.back()] = groupCount();
            members_.push_back(open.back());
        }
        firstMember_.push_back(members_.size());
    };
    for (GraphRow start = 0; start < graph.size(); ++start) {
        if (placeInOpen[start] == kUnset)
            enter(start);
        while (!path.empty()) {
            Visit& visit = path.back();
            if (visit.nextArc < firstArc_[visit.row + 1]) {
                const GraphRow callee = graph.arcs.callee[arcs_[visit.nextArc++]];
                if (placeInOpen[callee] == kUnset)
                    enter(callee);
                else if (placeInOpen[callee] < visit.earliestReached && group_[callee] == kUnset)
                    visit.earliestReached = placeInOpen[callee];
                continue;
            }
            const Visit done = visit;
            path.pop_back();
            if (done.earliestReached == placeInOpen[done.row])
                closeGroup(done.earliestReached);
            else
                path.back().earliestReached = std::min(path.back().earliestReached, done.earliestReached);
        }
    }
}

} // namespace capview
