#include "model/query/graph_paths.h"

#include "model/base/progress.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace capview {
namespace {

/// Looking this far up a path uses as much of the budget as adding a step.
constexpr std::int64_t kLooksPerStep = 64;

/// A call that may become a step.
struct Candidate {
    double amount;
    NodeId parent;
    std::uint32_t place; ///< In `PathFinder::ranked_`.
};

/// Gives out the heaviest first, to within a sixteenth. That is close enough for an estimate, and needs no heap.
class Candidates {
public:
    /// A callee is never heavier than its caller, so nothing belongs before the bucket that is being given out.
    void add(const Candidate& candidate) {
        const std::uint32_t bits = std::bit_cast<std::uint32_t>(static_cast<float>(candidate.amount));
        buckets_[std::min<std::size_t>(bits >> kDroppedBits, buckets_.size() - 1)].push_back(candidate);
    }

    /// `visit` may add more.
    template <typename Visit>
    void drain(Visit visit) {
        for (; !buckets_.empty(); buckets_.pop_back())
            for (std::size_t next = 0; next != buckets_.back().size(); stopIfCancelled(next))
                visit(Candidate(buckets_.back()[next++]));
    }

private:
    /// Leaves a float its exponent and four bits more.
    static constexpr int kDroppedBits = 19;
    std::vector<std::vector<Candidate>> buckets_{std::size_t{1} << (31 - kDroppedBits)};
};

class PathFinder {
public:
    PathFinder(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow, std::size_t budget)
        : index_(index), flow_(flow), looks_(static_cast<std::int64_t>(budget) * kLooksPerStep), looksLeft_(looks_),
          smallest_(std::max(0.5, 1e-7 * std::reduce(flow.entry.begin(), flow.entry.end()))) {
        rankCalls(graph);
        paths_.steps.reserve(1 + graph.size() + budget);
        callers_.reserve(paths_.steps.capacity());
    }

    GraphPaths find(std::span<const std::vector<GraphRow>> opened) {
        for (const GraphRow root : flow_.roots)
            addStep({kRoot, root}, flow_.entry[root]);
        followCandidates();
        for (const std::vector<GraphRow>& path : opened)
            if (const NodeId step = stepAt(path); step != kNoNode && step != kRoot)
                open(step);
        std::ranges::sort(paths_.loops, std::greater(), &GraphPaths::Loop::to);
        return std::move(paths_);
    }

private:
    // The search jumps about the whole graph, so what it reads together is kept together.
    struct Call {
        double carried;
        ArcId arc;
        GraphRow callee;
    };
    struct Function {
        double through;
        std::uint32_t begin, end; ///< In `ranked_`.
    };
    /// A step, as the caller of others.
    struct Caller {
        double share;      ///< Its part of all that flows through its function.
        std::uint32_t end; ///< In `ranked_`.
        bool isFirst;      ///< Of its function's steps.
    };

    void followCandidates() {
        candidates_.drain([&](const Candidate& next) {
            follow(next);
            offer(next.parent, next.place + 1);
        });
        candidates_ = {};
    }

    NodeId stepAt(std::span<const GraphRow> path) const {
        NodeId found = kRoot;
        std::size_t depth = 0;
        for (NodeId node = 1; node < paths_.steps.size() && depth < path.size(); ++node) {
            if (paths_.steps[node].parent == found && paths_.steps[node].row == path[depth]) {
                found = node;
                ++depth;
            }
        }
        return depth == path.size() ? found : kNoNode;
    }

    void open(NodeId step) {
        constexpr int kOpeningsPerBudget = 20;
        tsl::robin_set<ArcId> followed;
        for (const GraphPaths::Step& other : paths_.steps)
            if (other.parent == step)
                followed.insert(other.arc);
        for (const GraphPaths::Loop& loop : paths_.loops)
            if (loop.from == step)
                followed.insert(loop.arc);

        const Function function = functions_[paths_.steps[step].row];
        const double share = callers_[step].share;
        smallest_ = std::max(0.5, 1e-5 * share * function.through);
        for (std::uint32_t place = function.begin; place < function.end; ++place) {
            looksLeft_ = looks_ / kOpeningsPerBudget + 1;
            if (!followed.contains(ranked_[place].arc))
                follow({share * ranked_[place].carried, step, place});
        }
        followCandidates();
    }

    void rankCalls(const CallGraph& graph) {
        ranked_.reserve(graph.arcs.size());
        functions_.reserve(graph.size());
        isShown_.resize(graph.size());
        for (GraphRow row = 0; row < graph.size(); stopIfCancelled(++row)) {
            const auto begin = static_cast<std::uint32_t>(ranked_.size());
            for (const ArcId arc : index_.arcsFrom(row))
                if (graph.arcs.callee[arc] != row)
                    ranked_.push_back({flow_.carried[arc], arc, graph.arcs.callee[arc]});
            std::ranges::sort(ranked_.begin() + begin, ranked_.end(), {},
                              [](const Call& call) { return std::pair(-call.carried, call.arc); });
            functions_.push_back({flow_.through[row], begin, static_cast<std::uint32_t>(ranked_.size())});
        }
    }

    void addStep(GraphPaths::Step step, double amount) {
        const auto node = static_cast<NodeId>(paths_.steps.size());
        const Function& function = functions_[step.row];
        paths_.steps.push_back(step);
        callers_.push_back({function.through > 0 ? amount / function.through : 0, function.end, !isShown_[step.row]});
        isShown_[step.row] = true;
        offer(node, function.begin);
    }

    /// Only a step's heaviest remaining callee waits in the queue, so a wide function costs no more than is shown.
    void offer(NodeId parent, std::uint32_t place) {
        const Caller& caller = callers_[parent];
        while (caller.isFirst && looksLeft_ <= 0 && place < caller.end && isShown_[ranked_[place].callee])
            ++place;
        if (place == caller.end)
            return;
        const double amount = caller.share * ranked_[place].carried;
        if (caller.isFirst || (looksLeft_ > 0 && amount >= smallest_))
            candidates_.add({amount, parent, place});
    }

    void follow(const Candidate& candidate) {
        const Call& call = ranked_[candidate.place];
        if (isShown_[call.callee]) {
            if (looksLeft_ <= 0)
                return;
            looksLeft_ -= kLooksPerStep;
            if (const NodeId outer = findOnPath(candidate.parent, call.callee); outer != kNoNode) {
                paths_.loops.push_back({candidate.parent, outer, call.arc});
                return;
            }
        }
        addStep({candidate.parent, call.callee, call.arc}, candidate.amount);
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

    const GraphIndex& index_;
    const GraphFlow& flow_;
    std::int64_t looks_, looksLeft_;
    double smallest_;
    std::vector<Call> ranked_; ///< Each function's arcs, heaviest first.
    std::vector<Function> functions_;
    std::vector<bool> isShown_;
    std::vector<Caller> callers_{{}}; ///< By step.
    Candidates candidates_;
    GraphPaths paths_;
};

} // namespace

GraphPaths heaviestPaths(const CallGraph& graph, const GraphIndex& index, const GraphFlow& flow, std::size_t budget,
                         std::span<const std::vector<GraphRow>> opened) {
    return PathFinder(graph, index, flow, budget).find(opened);
}

} // namespace capview
