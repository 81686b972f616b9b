#include "model/analysis/call_paths.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace capview {
namespace {

/// Looking this far up a path uses as much of the budget as adding a step.
constexpr std::int64_t kLooksPerStep = 64;

class PathFinder {
public:
    PathFinder(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow, std::size_t budget)
        : graph_(graph), index_(index), flow_(flow), looksLeft_(static_cast<std::int64_t>(budget) * kLooksPerStep),
          smallest_(std::max(0.5, 1e-7 * std::reduce(flow.spent.begin(), flow.spent.end()))), functions_(graph.size()) {
    }

    CallPaths find() {
        for (const GraphRow root : flow_.roots)
            addStep({kRoot, root}, flow_.entry[root]);
        while (!candidates_.empty()) {
            const Candidate next = candidates_.top();
            candidates_.pop();
            follow(next);
            offer(next.parent, next.place + 1);
        }
        std::ranges::sort(paths_.loops, std::greater(), &CallPaths::Loop::to);
        return std::move(paths_);
    }

private:
    struct Candidate {
        double amount;
        NodeId parent;
        std::uint32_t place; ///< In `ranked_`.

        bool operator<(const Candidate& other) const {
            return amount != other.amount ? amount < other.amount : parent > other.parent;
        }
    };
    struct Function {
        NodeId firstStep = kNoNode;
        std::uint32_t begin = 0, end = 0; ///< In `ranked_`.
    };

    bool isShown(GraphRow row) const { return functions_[row].firstStep != kNoNode; }

    void addStep(CallPaths::Step step, double amount) {
        const auto node = static_cast<NodeId>(paths_.steps.size());
        paths_.steps.push_back(step);
        shares_.push_back(flow_.through[step.row] > 0 ? amount / flow_.through[step.row] : 0);
        Function& function = functions_[step.row];
        if (!isShown(step.row)) {
            function = {node, static_cast<std::uint32_t>(ranked_.size())};
            std::ranges::copy_if(index_.arcsFrom(step.row), std::back_inserter(ranked_),
                                 [&](ArcId arc) { return graph_.arcs.callee[arc] != step.row; });
            function.end = ranked_.size();
            std::ranges::sort(ranked_.begin() + function.begin, ranked_.end(), {},
                              [&](ArcId arc) { return std::pair(-flow_.carried[arc], arc); });
        }
        offer(node, function.begin);
    }

    /// Only a step's heaviest remaining callee waits in the queue, so a wide function costs no more than is shown.
    void offer(NodeId parent, std::uint32_t place) {
        const Function& caller = functions_[paths_.steps[parent].row];
        const bool isFirst = caller.firstStep == parent;
        while (isFirst && looksLeft_ <= 0 && place < caller.end && isShown(graph_.arcs.callee[ranked_[place]]))
            ++place;
        if (place == caller.end)
            return;
        const double amount = shares_[parent] * flow_.carried[ranked_[place]];
        if (isFirst || (looksLeft_ > 0 && amount >= smallest_))
            candidates_.push({amount, parent, place});
    }

    void follow(const Candidate& candidate) {
        const ArcId arc = ranked_[candidate.place];
        const GraphRow callee = graph_.arcs.callee[arc];
        if (isShown(callee)) {
            if (looksLeft_ <= 0)
                return;
            looksLeft_ -= kLooksPerStep;
            if (const NodeId outer = findOnPath(candidate.parent, callee); outer != kNoNode) {
                paths_.loops.push_back({candidate.parent, outer, arc});
                return;
            }
        }
        addStep({candidate.parent, callee, arc}, candidate.amount);
    }

    NodeId findOnPath(NodeId node, GraphRow row) {
        const std::uint32_t group = index_.groupOf(row);
        for (; node != kRoot && index_.groupOf(paths_.steps[node].row) == group; node = paths_.steps[node].parent) {
            if (paths_.steps[node].row == row)
                return node;
            --looksLeft_;
        }
        return kNoNode;
    }

    const CallGraph& graph_;
    const GraphIndex& index_;
    const GraphFlow& flow_;
    std::int64_t looksLeft_;
    double smallest_;
    std::vector<Function> functions_;
    std::vector<ArcId> ranked_;     ///< Each function's arcs, heaviest first.
    std::vector<double> shares_{1}; ///< By step: its part of all that flows through its function.
    std::priority_queue<Candidate> candidates_;
    CallPaths paths_;
};

} // namespace

CallPaths heaviestPaths(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow, std::size_t budget) {
    return PathFinder(graph, index, flow, budget).find();
}

} // namespace capview
