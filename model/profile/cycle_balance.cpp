#include "model/profile/cycle_balance.h"

#include "model/base/progress.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace capview {
namespace {

/// The part of a cycle's cost that may stay unbalanced.
constexpr double kTolerance = 1e-6;

class Balancer {
public:
    Balancer(GraphFlow& flow, const CallGraph& graph, const GraphIndex& index)
        : flow_(flow), arcs_(graph.arcs), index_(index), needs_(flow.through) {
        for (GraphRow row = 0; row < graph.size(); ++row)
            needs_[row] -= flow.entry[row];
        gaps_.resize(graph.size());
        for (ArcId arc = 0; arc < arcs_.size(); ++arc) {
            if (isInCycle(arc)) {
                ++arcsInCycles_;
                gaps_[arcs_.caller[arc]] += flow.carried[arc];
                gaps_[arcs_.callee[arc]] -= flow.carried[arc];
            } else {
                needs_[arcs_.callee[arc]] -= flow.carried[arc];
            }
        }
    }

    void balance(std::span<const GraphRow> members) {
        double cost = 0, gap = 0;
        for (const GraphRow row : members) {
            cost += flow_.through[row];
            gap += std::abs(gaps_[row] + needs_[row]);
        }
        if (cost <= 0 || gap <= kTolerance * cost)
            return;
        indexArcs();
        // An arc without cost may be the only way to a function that has some.
        for (const GraphRow row : members)
            for (const ArcId arc : arcsTo(row))
                flow_.carried[arc] = std::max(flow_.carried[arc], kTolerance * kTolerance * cost);
        for (std::size_t sweeps = sweepsOver(arcsInCycles_); sweeps > 0 && gap > kTolerance * cost; --sweeps) {
            stopIfCancelled();
            gap = 0;
            for (const GraphRow row : members)
                gap += balance(row);
        }
    }

private:
    bool isInCycle(ArcId arc) const {
        const GraphRow caller = arcs_.caller[arc], callee = arcs_.callee[arc];
        return caller != callee && index_.groupOf(caller) == index_.groupOf(callee);
    }

    /// The arcs within cycles, by callee.
    void indexArcs() {
        if (!firstArcTo_.empty())
            return;
        firstArcTo_.resize(needs_.size() + 1);
        isInCycle_.resize(arcs_.size());
        for (ArcId arc = 0; arc < arcs_.size(); ++arc)
            firstArcTo_[arcs_.callee[arc]] += isInCycle_[arc] = isInCycle(arc);
        std::partial_sum(firstArcTo_.begin(), firstArcTo_.end(), firstArcTo_.begin());
        arcsTo_.resize(arcsInCycles_);
        for (ArcId arc = 0; arc < arcs_.size(); ++arc)
            if (isInCycle_[arc])
                arcsTo_[--firstArcTo_[arcs_.callee[arc]]] = arc;
    }

    std::span<const ArcId> arcsTo(GraphRow row) const {
        return {arcsTo_.data() + firstArcTo_[row], arcsTo_.data() + firstArcTo_[row + 1]};
    }

    /// Multiplies what it passes on, and divides what it gets, by the factor that closes its gap. Returns that gap.
    double balance(GraphRow row) {
        std::vector<double>& carried = flow_.carried;
        double gets = 0, passes = 0;
        for (const ArcId arc : arcsTo(row))
            gets += carried[arc];
        for (const ArcId arc : index_.arcsFrom(row))
            passes += isInCycle_[arc] ? carried[arc] : 0;
        // The two forms of the root of `passes * factor + need = gets / factor` that subtract nothing.
        const double need = needs_[row], sum = std::abs(need) + std::sqrt(need * need + 4 * gets * passes);
        const double factor = need > 0 ? 2 * gets / sum : sum / (2 * passes);
        if (!std::isnormal(factor))
            return 0;
        for (const ArcId arc : arcsTo(row))
            carried[arc] /= factor;
        for (const ArcId arc : index_.arcsFrom(row))
            carried[arc] *= isInCycle_[arc] ? factor : 1;
        return std::abs(passes + need - gets);
    }

    GraphFlow& flow_;
    const CallGraph::Arcs& arcs_;
    const GraphIndex& index_;
    std::vector<double> needs_; ///< By row: what its own cycle must bring it, beyond what it passes on within that.
    std::vector<double> gaps_;  ///< By row: what it passes on within its cycle at first, less what it gets there.
    std::size_t arcsInCycles_ = 0;
    std::vector<ArcId> arcsTo_, firstArcTo_;
    std::vector<std::uint8_t> isInCycle_;
};

} // namespace

std::size_t sweepsOver(std::size_t arcs) {
    constexpr std::size_t kSteps = 4'000'000;
    return std::clamp<std::size_t>(kSteps / (arcs + 1), 8, 500);
}

void balanceCycles(GraphFlow& flow, const CallGraph& graph, const GraphIndex& index) {
    Balancer balancer(flow, graph, index);
    for (std::uint32_t group = 0; group < index.groupCount(); ++group)
        if (index.members(group).size() > 1)
            balancer.balance(index.members(group));
}

} // namespace capview
