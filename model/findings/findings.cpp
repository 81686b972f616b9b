#include "model/findings/findings.h"

#include "model/analysis/hot_paths.h"
#include "model/findings/call_findings.h"
#include "model/query/lookup.h"
#include "model/text/units.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace capview {
namespace {

using Kind = Finding::Kind;

/// `main (100 %) › … › read (90 %) › parse (80 %) › scan`. The first steps are mostly a runtime's start-up.
std::string route(const FindingList& list, NodeId end) {
    constexpr std::size_t kLastSteps = 3;
    const std::vector<NodeId> path = list.tree.pathTo(end);
    std::string text;
    for (std::size_t step = 1; step + 1 < path.size(); ++step) {
        if (step == 1 || step + kLastSteps >= path.size())
            text += list.namedAt(path[step]) + " (" + formatShare(list.slice.share(list.total[path[step]])) + ") › ";
        else if (step == 2)
            text += "… › ";
    }
    return text + list.namedAt(end);
}

void findPaths(FindingList& list, const Waits& waits) {
    // Samples without call chains have no paths.
    if (std::ranges::all_of(list.tree.depth, [](auto depth) { return depth <= 1; }))
        return;
    for (const NodeId end : openingPaths(list.slice, waits)) {
        // Input and output may be all work, and only the other kinds surely wait.
        const Wait wait = waits.of(list.tree.function[end]);
        const bool isFirst = list.found.empty(), isWaiting = wait != Wait::None && wait != Wait::InputOutput;
        list.add({isFirst ? Kind::CriticalPath : Kind::WorkingPath, isFirst ? "Critical path" : "Heaviest work",
                  (isFirst ? "The heaviest calls lead along " : "Apart from waiting, the heaviest calls lead along ") +
                      route(list, end) + (isWaiting ? ", which waits for " : ", which costs ") +
                      list.figure(list.total[end]),
                  end, list.tree.function[end], list.total[end], list.slice.isTreeEstimated()});
    }
}

void findWaits(FindingList& list, const Waits& waits) {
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
    const CallTree& tree = list.tree;
    std::map<Wait, Sum> sums;
    for (const NodeId node : waits.nodes()) {
        Sum& sum = sums[waits.of(tree.function[node])];
        addTo(sum.cost, list.total[node]);
        if (sum.heaviest == kNoNode || list.total[node] > list.total[sum.heaviest])
            sum.heaviest = node;
    }
    for (const auto& [wait, sum] : sums) {
        if (!list.matters(sum.cost))
            continue;
        const auto& [kind, title, activity] = kWordings[static_cast<int>(wait) - 1];
        const NodeId node = sum.heaviest, caller = tree.parent[node];
        const bool isIdle = isBookkeeping(list.slice, tree.function[node]);
        const std::string place = (list.total[node] == sum.cost ? ", in " : ", above all in ") + list.namedAt(node) +
                                  (caller == kRoot ? "" : " called by " + list.namedAt(caller));
        list.add({kind, isIdle ? "Idle" : title,
                  list.figure(sum.cost) + " goes to " + (isIdle ? "waiting for something to do" : activity + place),
                  node, tree.function[node], sum.cost, list.slice.isTreeEstimated()});
    }
}

/// With its file, if the name alone would claim a figure that is only one namesake's.
std::string namedExactly(const FindingList& list, FunctionId function) {
    const FunctionTable& names = list.slice.names();
    const auto isNamesake = [&](const FunctionCost& row) {
        return row.function != function && names.linkerName(row.function) == names.linkerName(function);
    };
    if (names.file(function).empty() || std::ranges::none_of(list.slice.functions(), isNamesake))
        return list.named(function);
    return list.named(function).append(" in ").append(fileNameOf(names, function));
}

bool isInsideWait(const CallTree& tree, const Waits& waits, NodeId node) {
    const auto next = std::ranges::upper_bound(waits.nodes(), node);
    return next != waits.nodes().begin() && tree.contains(*std::prev(next), node);
}

void findSelfCosts(FindingList& list, const Waits& waits) {
    constexpr double kLeastPercent = 5;
    constexpr std::size_t kMost = 3;
    std::vector<const FunctionCost*> rows;
    for (const FunctionCost& row : list.slice.functions())
        if (list.matters(row.shownSelf(), kLeastPercent) && row.function != kProgramFunction)
            rows.push_back(&row);
    std::ranges::stable_sort(rows, std::greater(), &FunctionCost::self);
    std::size_t count = 0;
    for (const FunctionCost* row : rows) {
        const NodeId node = heaviestNode(list.slice, row->function);
        const bool isExplained = std::ranges::any_of(list.found, [&](const Finding& finding) {
            return finding.kind == Kind::CallExplosion && finding.function == row->function;
        });
        if (isBookkeeping(list.slice, row->function) || isInsideWait(list.tree, waits, node) ||
            (isExplained && count > 0))
            continue;
        const std::string calls = row->calls > 1 ? ", over " + counted(row->calls, "call") : "";
        list.add({Kind::SelfCost, "High self cost",
                  namedExactly(list, row->function) + " costs " + list.figure(row->self) + " by itself" + calls, node,
                  row->function, row->self, list.slice.isListEstimated()});
        if (++count == kMost)
            break;
    }
}

} // namespace

std::vector<Finding> findingsOf(const Slice& slice) {
    FindingList list{slice};
    const Waits waits(slice);
    if (slice.profile().shape != Shape::Flat) {
        findPaths(list, waits);
        findExplosions(list);
        findSlowCalls(list);
        findWaits(list, waits);
    }
    findSelfCosts(list, waits);
    return std::move(list.found);
}

std::vector<FindingElsewhere> findingsElsewhere(const Slice& slice) {
    constexpr int kMostThreads = 3;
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
    for (const std::size_t other : others | std::views::take(kMostThreads)) {
        std::vector<Finding> findings =
            findingsOf({slice.sharedProfile(), sectionScope(profile, other), slice.metricIndex(), slice.childOrder()});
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

} // namespace capview
