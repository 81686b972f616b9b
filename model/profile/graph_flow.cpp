#include "model/profile/graph_flow.h"

#include "model/profile/cycle_balance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace capview {
namespace {

class FlowSolver {
public:
    FlowSolver(const CallGraph& graph, const GraphIndex& index, std::size_t metric, int sign)
        : graph_(graph), arcs_(graph.arcs), index_(index), costs_(arcs_.costsAtEveryLevel(metric)),
          byCalls_(graph.accuracy == TotalsAccuracy::Estimated), groups_(index.groupCount()) {
        for (const Cost self : graph.costs[metric].self)
            whole_ += flow_.spent.emplace_back(std::max(0.0, sign * static_cast<double>(self)));
        flow_.through = flow_.spent;
        flow_.entry.resize(graph.size());
        flow_.carried.resize(arcs_.size());
        for (ArcId arc = 0; arc < arcs_.size(); ++arc) {
            if (isInside(arc))
                continue;
            Group& entered = groups_[index.groupOf(arcs_.callee[arc])];
            entered.hasCallers = true;
            entered.cost += costOf(arc);
            entered.calls += callsOf(arc);
        }
    }

    GraphFlow solve() {
        for (std::uint32_t group = 0; group < groups_.size(); ++group)
            settle(group);
        if (index_.hasCycles())
            settleCycles();
        return std::move(flow_);
    }

private:
    /// What the arcs that enter a group say, and what they are given to carry.
    struct Group {
        bool hasCallers = false;
        double cost = 0, calls = 0, passed = 0;
    };

    bool isInside(ArcId arc) const { return index_.groupOf(arcs_.caller[arc]) == index_.groupOf(arcs_.callee[arc]); }
    bool isInsideCycle(ArcId arc) const { return isInside(arc) && arcs_.caller[arc] != arcs_.callee[arc]; }
    double costOf(ArcId arc) const { return byCalls_ ? 0 : std::abs(static_cast<double>(costs_[arc])); }
    double callsOf(ArcId arc) const { return arcs_.calls[arc] < 0 ? 1 : static_cast<double>(arcs_.calls[arc]); }

    void settle(std::uint32_t index) {
        double total = 0;
        for (const GraphRow row : index_.members(index)) {
            for (const ArcId arc : index_.arcsFrom(row)) {
                const Group& callee = groups_[index_.groupOf(arcs_.callee[arc])];
                if (callee.passed == 0)
                    continue;
                flow_.carried[arc] = callee.cost > 0 ? costOf(arc) * (callee.passed / callee.cost)
                                                     : callsOf(arc) * (callee.passed / callee.calls);
                flow_.through[row] += flow_.carried[arc];
            }
            total += flow_.through[row];
        }
        // A small gap between a function's cost and its callers' figures is rounding; a large one has no caller.
        Group& group = groups_[index];
        const bool partlyUncalled = !byCalls_ && total - group.cost > std::max(0.1 * total, 0.001 * whole_);
        group.passed = partlyUncalled || group.cost + group.calls == 0 ? group.cost : total;
        if (!group.hasCallers || group.passed < total) {
            flow_.roots.push_back(entranceOf(index));
            flow_.entry[flow_.roots.back()] = total - group.passed;
        }
    }

    /// The member whose callers explain the least of its cost. The first metric decides, so that all agree.
    GraphRow entranceOf(std::uint32_t group) {
        const std::span<const GraphRow> members = index_.members(group);
        if (members.size() == 1)
            return members.front();
        const CostColumns& first = graph_.costs.front();
        if (unexplained_.empty()) {
            unexplained_.assign(first.self.begin(), first.self.end());
            for (ArcId arc = 0; arc < arcs_.size(); ++arc) {
                const auto cost = static_cast<double>(arcs_.costsAtEveryLevel(0)[arc]);
                unexplained_[arcs_.caller[arc]] += cost;
                unexplained_[arcs_.callee[arc]] -= cost;
            }
        }
        return std::ranges::max(members, {},
                                [&](GraphRow row) { return std::tuple(unexplained_[row], first.total[row], ~row); });
    }

    void settleCycles() {
        std::vector<ArcId> inside;
        for (ArcId arc = 0; arc < arcs_.size(); ++arc)
            if (isInsideCycle(arc))
                flow_.carried[inside.emplace_back(arc)] = costOf(arc);
        if (byCalls_)
            shareByCalls(inside);
        balanceCycles(flow_, graph_, index_);
        for (const ArcId arc : inside)
            flow_.through[arcs_.caller[arc]] += flow_.carried[arc];
    }

    /// gprof gives the arcs inside a cycle no time. Each sweep follows one more level of recursion.
    void shareByCalls(std::vector<ArcId> inside) {
        std::erase_if(inside, [&](ArcId arc) { return callsOf(arc) <= 0; });
        std::vector<double> calls(graph_.size());
        for (ArcId arc = 0; arc < arcs_.size(); ++arc)
            if (arcs_.caller[arc] != arcs_.callee[arc])
                calls[arcs_.callee[arc]] += callsOf(arc);
        std::vector<double> through = flow_.through;
        for (std::size_t sweeps = sweepsOver(inside.size()); sweeps > 0; --sweeps) {
            for (const ArcId arc : inside) {
                const double share = through[arcs_.callee[arc]] * callsOf(arc) / calls[arcs_.callee[arc]];
                through[arcs_.caller[arc]] += share - std::exchange(flow_.carried[arc], share);
            }
        }
    }

    const CallGraph& graph_;
    const CallGraph::Arcs& arcs_;
    const GraphIndex& index_;
    const std::vector<Cost>& costs_;
    bool byCalls_;
    std::vector<Group> groups_;
    std::vector<double> unexplained_;
    double whole_ = 0;
    GraphFlow flow_;
};

} // namespace

GraphFlow flowOf(const CallGraph& graph, const GraphIndex& index, std::size_t metric, int sign) {
    return FlowSolver(graph, index, metric, sign).solve();
}

std::vector<Cost> sharedOut(Cost total, std::span<const double> weights) {
    // Rounding the running sum keeps every run of neighbours within one unit.
    const long double whole = std::accumulate(weights.begin(), weights.end(), 0.0L);
    std::vector<Cost> shares(weights.size());
    long double running = 0;
    Cost given = 0;
    for (std::size_t index = 0; index < weights.size() && whole > 0; ++index) {
        running += weights[index];
        const Cost upToHere = running < whole ? std::llrint(running / whole * total) : total;
        shares[index] = upToHere - std::exchange(given, upToHere);
    }
    shares.back() += total - given;
    return shares;
}

} // namespace capview
