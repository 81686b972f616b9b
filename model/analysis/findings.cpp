#include "model/analysis/findings.h"

#include "model/analysis/lookup.h"
#include "model/analysis/waits.h"
#include "model/names.h"
#include "model/units.h"

#include <algorithm>
#include <map>

namespace capview {
namespace {

using Kind = Finding::Kind;

// In percent of the cost in view.
constexpr double kLeastOnPath = 3, kLeastFinding = 2, kLeastSelf = 5, kLeastSlowCall = 5;
constexpr double kExplosionFactor = 100, kSlowFactor = 10;
constexpr std::size_t kMostSelfCosts = 3, kMostOfAKind = 2;

/// Steps to the child with the greatest `weightOf` until the path ends.
template <typename WeightOf>
NodeId pathEnd(const Slice& slice, const Waits& waits, WeightOf weightOf) {
    const CallTree& tree = slice.tree();
    const double least = static_cast<double>(slice.costs().total[kRoot]) * kLeastOnPath / 100;
    std::vector<bool> isOnPath(slice.names().size());
    NodeId end = kRoot;
    for (NodeId at = kRoot; waits.of(tree.function[at]) == Wait::None;) {
        NodeId next = kNoNode;
        Cost most = 0;
        for (const NodeId child : tree.children(at)) {
            if (const Cost weight = weightOf(child); weight > most && !isBookkeeping(slice, tree.function[child])) {
                next = child;
                most = weight;
            }
        }
        const bool isMinor = static_cast<double>(most) < least || most < slice.costs().self[at] / 4;
        if (next == kNoNode || (at != kRoot && isMinor))
            break;
        at = next;
        // Recursion that leads to no new function adds nothing.
        if (!isOnPath[tree.function[at]] || !slice.names().hasName(tree.function[at]))
            end = at;
        isOnPath[tree.function[at]] = true;
    }
    return end;
}

std::vector<NodeId> pathEnds(const Slice& slice, const Waits& waits) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    std::vector<NodeId> ends{pathEnd(slice, waits, [&](NodeId node) { return total[node]; })};
    if (waits.of(tree.function[ends.front()]) != Wait::None) {
        const NodeId working =
            pathEnd(slice, waits, [&](NodeId node) { return total[node] - waits.costBetween(node, tree.end[node]); });
        if (!tree.contains(working, ends.front()))
            ends.push_back(working);
    }
    std::erase(ends, kRoot);
    return ends;
}

class Finder {
public:
    explicit Finder(const Slice& slice)
        : slice_(slice), tree_(slice.tree()), total_(slice.costs().total), waits_(slice) {}

    std::vector<Finding> find() {
        if (slice_.profile().shape != Shape::Flat) {
            findPaths();
            findExplosions();
            findSlowCalls();
            findWaits();
        }
        findSelfCosts();
        return std::move(found_);
    }

private:
    bool matters(Cost cost, double percent = kLeastFinding) const {
        return total_[kRoot] > 0 && shareOf(cost, total_[kRoot]) >= percent;
    }
    std::string named(FunctionId function) const {
        if (function == kProgramFunction)
            return "The program";
        const FunctionTable& names = slice_.names();
        if (names.hasName(function))
            return briefName(names.name(function));
        return names.module(function).empty() ? "unnamed code" : "unnamed code in " + briefName(names.module(function));
    }
    /// With its file, if the name alone would claim a figure that is only one namesake's.
    std::string namedExactly(FunctionId function) const {
        const FunctionTable& names = slice_.names();
        const auto isNamesake = [&](const FunctionCost& row) {
            return row.function != function && names.linkerName(row.function) == names.linkerName(function);
        };
        if (names.file(function).empty() || std::ranges::none_of(slice_.functions(), isNamesake))
            return named(function);
        return named(function).append(" in ").append(fileNameOf(names, function));
    }
    std::string figure(Cost cost) const {
        return formatCostWithUnit(cost, slice_.metric()) + " (" + formatShare(slice_.share(cost)) + ")";
    }
    void add(Finding finding) {
        finding.sentence += finding.isEstimated ? ", by an estimate from the call graph." : ".";
        found_.push_back(std::move(finding));
    }

    /// `main (100 %) › … › read (90 %) › parse (80 %) › scan`. The first steps are mostly a runtime's start-up.
    std::string route(NodeId end) const {
        constexpr std::size_t kLastSteps = 3;
        const std::vector<NodeId> path = tree_.pathTo(end);
        std::string text;
        for (std::size_t step = 1; step + 1 < path.size(); ++step) {
            if (step == 1 || step + kLastSteps >= path.size())
                text +=
                    named(tree_.function[path[step]]) + " (" + formatShare(slice_.share(total_[path[step]])) + ") › ";
            else if (step == 2)
                text += "… › ";
        }
        return text + named(tree_.function[end]);
    }

    void findPaths() {
        // Samples without call chains have no paths.
        if (std::ranges::all_of(tree_.depth, [](auto depth) { return depth <= 1; }))
            return;
        for (const NodeId end : pathEnds(slice_, waits_)) {
            // Input and output may be all work, and only the other kinds surely wait.
            const Wait wait = waits_.of(tree_.function[end]);
            const bool isFirst = found_.empty(), waits = wait != Wait::None && wait != Wait::InputOutput;
            add({isFirst ? Kind::CriticalPath : Kind::WorkingPath, isFirst ? "Critical path" : "Heaviest work",
                 (isFirst ? "The heaviest calls lead along " : "Apart from waiting, the heaviest calls lead along ") +
                     route(end) + (waits ? ", which waits for " : ", which costs ") + figure(total_[end]),
                 end, tree_.function[end], total_[end], slice_.isTreeEstimated()});
        }
    }

    struct Explosion {
        FunctionId caller, callee;
        Count callerCalls, calls;
        Cost cost;
        NodeId node = kNoNode;

        double factor() const {
            return static_cast<double>(calls) / static_cast<double>(std::max<Count>(callerCalls, 1));
        }
        double weight() const { return static_cast<double>(calls) * static_cast<double>(cost); }
    };

    std::vector<Explosion> explosions() const {
        std::vector<Explosion> all;
        const auto consider = [&](const Explosion& call) {
            if (call.factor() >= kExplosionFactor && call.caller != call.callee && matters(call.cost) &&
                !isBookkeeping(slice_, call.callee))
                all.push_back(call);
        };
        if (const CallGraph* graph = slice_.graph()) {
            const CallGraph::Arcs& arcs = graph->arcs;
            for (std::size_t arc = 0; arc < arcs.caller.size(); ++arc)
                consider({graph->function[arcs.caller[arc]], graph->function[arcs.callee[arc]],
                          graph->calls.empty() ? kUnknown : graph->calls[arcs.caller[arc]], arcs.calls[arc],
                          arcs.costs[slice_.metricIndex()][arc]});
        } else {
            for (NodeId node = 1; node < tree_.calls.size(); ++node)
                consider({tree_.function[tree_.parent[node]], tree_.function[node], tree_.calls[tree_.parent[node]],
                          tree_.calls[node], total_[node], node});
        }
        std::ranges::stable_sort(all, std::greater(), &Explosion::weight);
        return all;
    }

    void findExplosions() {
        const std::vector<Explosion> all = explosions();
        for (const Explosion& call : std::span(all).first(std::min(all.size(), kMostOfAKind))) {
            // Beside a far bigger one, the others are ordinary loops.
            if (call.weight() * 10 < all.front().weight())
                break;
            const std::string from = call.callerCalls == 1  ? " in a single call"
                                     : call.callerCalls > 1 ? " in " + formatCount(call.callerCalls) + " calls"
                                                            : "";
            add({Kind::CallExplosion, "Called very often",
                 named(call.caller) + " calls " + named(call.callee) + " " + formatCount(call.calls) + " times" + from +
                     ", at a cost of " + figure(call.cost),
                 call.node == kNoNode ? heaviestNode(slice_, call.callee) : call.node, call.callee, call.cost,
                 slice_.isListEstimated() || slice_.areTotalsEstimated()});
        }
    }

    /// The mean length of all calls but the longest.
    double usualLength(NodeId node) const {
        return static_cast<double>(total_[node] - tree_.lengths[node].longest) /
               static_cast<double>(tree_.calls[node] - 1);
    }

    void findSlowCalls() {
        if (!slice_.hasCallLengths() || tree_.calls.empty())
            return;
        const auto longest = [&](NodeId node) { return tree_.lengths[node].longest; };
        std::vector<NodeId> slow;
        for (NodeId node = 1; node < tree_.size(); ++node) {
            if (tree_.calls[node] < 3 || !matters(longest(node), kLeastSlowCall) || tree_.marks[node] & TotalUnknown ||
                usualLength(node) < 0 || static_cast<double>(longest(node)) < kSlowFactor * usualLength(node))
                continue;
            // One slow call makes all its callers slow: the innermost that explains most of it stands for them.
            if (slow.empty() || !tree_.contains(slow.back(), node))
                slow.push_back(node);
            else if (longest(node) > longest(slow.back()) / 5 * 4)
                slow.back() = node;
        }
        std::ranges::stable_sort(slow, std::greater(), longest);
        for (const NodeId node : std::span(slow).first(std::min(slow.size(), kMostOfAKind))) {
            const bool isFirst = tree_.lengths[node].first == longest(node);
            add({Kind::SlowCall, isFirst ? "Slow first call" : "One slow call",
                 (isFirst ? "The first call of " : "One later call of ") + named(tree_.function[node]) + " took " +
                     figure(longest(node)) + ", where the other " + formatCount(tree_.calls[node] - 1) + " took " +
                     formatMean(usualLength(node), slice_.metric()) + " on average",
                 node, tree_.function[node], longest(node)});
        }
    }

    void findWaits() {
        struct Wording {
            Kind kind;
            const char *title, *activity;
        };
        constexpr Wording kWordings[] = {{Kind::Join, "Waits for others", "waiting for threads or processes to end"},
                                         {Kind::Sleep, "Sleeps", "sleeping"},
                                         {Kind::Lock, "Waits for locks", "locks and conditions"},
                                         {Kind::InputOutput, "Input and output", "input and output"}};
        struct Sum {
            Cost cost = 0;
            NodeId heaviest = kNoNode;
        };
        std::map<Wait, Sum> sums;
        for (const NodeId node : waits_.nodes()) {
            Sum& sum = sums[waits_.of(tree_.function[node])];
            addTo(sum.cost, total_[node]);
            if (sum.heaviest == kNoNode || total_[node] > total_[sum.heaviest])
                sum.heaviest = node;
        }
        for (const auto& [wait, sum] : sums) {
            if (!matters(sum.cost))
                continue;
            const auto& [kind, title, activity] = kWordings[static_cast<int>(wait) - 1];
            const NodeId node = sum.heaviest, caller = tree_.parent[node];
            const bool isIdle = isBookkeeping(slice_, tree_.function[node]);
            const std::string place = (total_[node] == sum.cost ? ", in " : ", above all in ") +
                                      named(tree_.function[node]) +
                                      (caller == kRoot ? "" : " called by " + named(tree_.function[caller]));
            add({kind, isIdle ? "Idle" : title,
                 figure(sum.cost) + " goes to " + (isIdle ? "waiting for something to do" : activity + place), node,
                 tree_.function[node], sum.cost, slice_.isTreeEstimated()});
        }
    }

    void findSelfCosts() {
        std::vector<const FunctionCost*> rows;
        for (const FunctionCost& row : slice_.functions())
            if (matters(row.shownSelf(), kLeastSelf) && row.function != kProgramFunction)
                rows.push_back(&row);
        std::ranges::stable_sort(rows, std::greater(), &FunctionCost::self);
        std::size_t count = 0;
        for (const FunctionCost* row : rows) {
            const NodeId node = heaviestNode(slice_, row->function);
            const bool isExplained = std::ranges::any_of(found_, [&](const Finding& finding) {
                return finding.kind == Kind::CallExplosion && finding.function == row->function;
            });
            if (isBookkeeping(slice_, row->function) || isInsideWait(node) || (isExplained && count > 0))
                continue;
            const std::string calls = row->calls > 1 ? ", over " + formatCount(row->calls) + " calls" : "";
            add({Kind::SelfCost, "High self cost",
                 namedExactly(row->function) + " costs " + figure(row->self) + " by itself" + calls, node,
                 row->function, row->self, slice_.isListEstimated()});
            if (++count == kMostSelfCosts)
                break;
        }
    }

    bool isInsideWait(NodeId node) const {
        const auto next = std::ranges::upper_bound(waits_.nodes(), node);
        return next != waits_.nodes().begin() && tree_.contains(*std::prev(next), node);
    }

    const Slice& slice_;
    const CallTree& tree_;
    const std::vector<Cost>& total_;
    Waits waits_;
    std::vector<Finding> found_;
};

} // namespace

std::vector<Finding> findingsOf(const Slice& slice) {
    return Finder(slice).find();
}

std::vector<FindingElsewhere> findingsElsewhere(const Slice& slice) {
    constexpr std::size_t kMostThreads = 3;
    constexpr double kLeastThread = 10;
    if (slice.scope().sections.size() != 1)
        return {};
    const Profile& profile = slice.profile();
    const std::size_t own = slice.scope().sections.front();
    const auto totalOf = [&](std::size_t section) { return profile.sections[section].total(slice.metricIndex()); };
    std::vector<std::size_t> others = dumpScope(profile, profile.sections[own].dump).sections;
    std::erase_if(others,
                  [&](std::size_t other) { return other == own || slice.share(totalOf(other)) < kLeastThread; });
    std::ranges::stable_sort(others, std::greater(), totalOf);
    std::vector<FindingElsewhere> found;
    for (const std::size_t other : std::span(others).first(std::min(others.size(), kMostThreads))) {
        std::vector<Finding> findings =
            findingsOf({slice.sharedProfile(), sectionScope(profile, other), slice.metricIndex(), slice.order()});
        // Every thread has a path, and idle ones wait for their work.
        std::erase_if(findings, [](const Finding& finding) {
            return finding.kind <= Kind::WorkingPath || finding.kind == Kind::Join || finding.kind == Kind::Lock;
        });
        if (findings.empty())
            continue;
        found.push_back({other, *std::ranges::max_element(findings, {}, &Finding::cost)});
        found.back().finding.title += " (" + profile.sections[other].label + ")";
    }
    return found;
}

std::vector<NodeId> openingPaths(const Slice& slice) {
    return pathEnds(slice, Waits(slice));
}

} // namespace capview
