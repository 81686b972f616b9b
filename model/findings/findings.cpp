#include "model/findings/findings.h"

#include "model/analysis/hot_paths.h"
#include "model/analysis/site_costs.h"
#include "model/findings/call_findings.h"
#include "model/findings/cause_findings.h"
#include "model/findings/memory_findings.h"
#include "model/findings/spike_findings.h"
#include "model/findings/wait_findings.h"
#include "model/io/scan.h"
#include "model/query/lookup.h"
#include "model/text/units.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace capview {
namespace {

using Kind = Finding::Kind;

/// `main (100 %) › … › read (90 %) › parse (80 %) › scan`. It starts after a runtime's start-up, and passes
/// over the runtime's insides at the end.
std::string route(const FindingList& list, NodeId end) {
    constexpr std::size_t kLastSteps = 3;
    const std::vector<NodeId> path = list.tree.pathTo(end);
    const auto own = std::ranges::find_if(path, [&](NodeId node) { return list.isUsers(node); });
    const std::size_t first = own == path.end() ? 1 : own - path.begin();
    std::size_t inside = path.size() - 1;
    while (own != path.end() && inside > first && list.isRuntime(path[inside - 1]))
        --inside;
    std::string text;
    for (std::size_t step = first; step + 1 < path.size(); ++step) {
        if (step == first || (step + kLastSteps > inside && step < inside))
            text += list.namedAt(path[step]) + " (" +
                    list.shareText(list.total[path[step]] -
                                   list.waits.idleCostBetween(path[step], list.tree.end[path[step]])) +
                    ") › ";
        else if (step == first + 1 || step == inside)
            text += "… › ";
    }
    return text + list.namedAt(end);
}

void findPaths(FindingList& list) {
    // Samples without call chains have no paths.
    if (std::ranges::all_of(list.tree.depth, [](auto depth) { return depth <= 1; }))
        return;
    bool isFirst = true;
    for (NodeId end : openingPaths(list.slice, list.waits)) {
        const auto saysLittle = [&](NodeId node) {
            const FunctionId function = list.tree.function[node];
            return list.isMostlyProbe(node) || !list.isSupported(function, list.total[node]) ||
                   (list.isExplained(node) && isKernelCode(list.slice.names(), function));
        };
        while (list.tree.depth[end] > 1 && saysLittle(end))
            end = list.tree.parent[end];
        while (list.isExplained(list.tree.parent[end]))
            end = list.tree.parent[end];
        // Input and output may be all work, and only the other kinds surely wait.
        const Wait wait = list.waits.of(list.tree.function[end]);
        const bool isWaiting = wait != Wait::None && wait != Wait::InputOutput;
        const char* title = list.slice.metric().isMemory() ? "Heaviest path"
                            : isFirst                      ? "Critical path"
                                                           : "Heaviest work";
        list.add({isFirst ? Kind::CriticalPath : Kind::WorkingPath, title,
                  (isFirst ? "The heaviest calls lead along " : "Apart from waiting, the heaviest calls lead along ") +
                      route(list, end) + (isWaiting ? ", which waits for " : ", which costs ") +
                      list.figure(list.total[end]),
                  end, list.tree.function[end], list.total[end], list.slice.isTreeEstimated()});
        isFirst = false;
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

/// `, most of it on line 12 of parse.c`, if that is so and the profile has it at hand.
std::string hottestLine(const FindingList& list, const FunctionCost& row) {
    const Slice& slice = list.slice;
    if (slice.profile().shape != Shape::Tree || !sitesCaveat(slice, row.function).empty() ||
        linesOfSameFunction(slice, row.function).size() > 1)
        return {};
    Progress progress;
    for (const auto& [place, costs] : sitesIn(slice, row.function, SiteDetail::Lines, progress).costs)
        if (const Cost self = costs.self[slice.metricIndex()];
            place.line > 0 && !place.file.empty() && self > row.self / 2 && list.isSupported(row.function, self))
            return ", most of it on line " + std::to_string(place.line) + " of " +
                   std::string(lastPathPart(place.file));
    return {};
}

/// The insides of a runtime cannot be changed, so this names the user's function that most of the cost is for.
std::string mainUser(const FindingList& list, const FunctionCost& row) {
    std::map<FunctionId, Cost> users;
    for (NodeId node = 1; node < list.tree.size(); stopIfCancelled(++node))
        if (const NodeId user = list.tree.function[node] == row.function ? list.usersCaller(node) : kNoNode;
            user != kNoNode)
            users[list.tree.function[user]] += list.slice.costs().self[node];
    for (const auto& [user, cost] : users)
        if (cost > row.self / 2 && !list.slice.isTreeEstimated())
            return ", mostly for " + list.named(user);
    return {};
}

void findSelfCosts(FindingList& list) {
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
        if (isBookkeeping(list.slice, row->function) || list.isExplained(node) || (isExplained && count > 0))
            continue;
        std::string calls = row->calls > 1 ? ", over " + counted(row->calls, "call") : "";
        const std::string where =
            node != kNoNode && list.isRuntime(node) ? mainUser(list, *row) : hottestLine(list, *row);
        list.add({Kind::SelfCost, "High self cost",
                  namedExactly(list, row->function) + " costs " + list.figure(row->self) + " by itself" +
                      calls.append(where),
                  node, row->function, row->self, list.slice.isListEstimated()});
        if (++count == kMost)
            break;
    }
}

/// A path only shows the way. Waiting for others, or for something to do, ends only when something else gets quicker.
std::pair<int, Cost> gainOf(const FindingList& list, const Finding& finding) {
    if (finding.kind <= Kind::WorkingPath)
        return {1, finding.kind == Kind::CriticalPath};
    // Making fewer calls gains little where each does much work, as in a program's main loop.
    constexpr Cost kMostForACall = 1000;
    if (const FunctionCost* row = list.slice.costOf(finding.function);
        finding.kind == Kind::CallExplosion && row && row->calls > 0 && list.slice.metric().isTime())
        return {2, std::min(finding.cost / kMostForACall, row->calls) * kMostForACall};
    const bool isIdle = finding.kind == Kind::Join || list.slice.names().has(finding.function, Trait::Idle);
    return {isIdle ? 0 : 2, finding.cost};
}

} // namespace

std::vector<Finding> findingsOf(const Slice& slice) {
    FindingList list(slice);
    if (slice.metric().isMemory()) {
        findMemoryUsers(list);
        if (slice.profile().shape != Shape::Flat)
            findPaths(list);
        return std::move(list.found);
    }
    findCauses(list);
    if (slice.profile().shape != Shape::Flat) {
        findWaits(list);
        findPaths(list);
        findExplosions(list);
        findSlowCalls(list);
        findSpikes(list);
    }
    findSelfCosts(list);
    std::ranges::stable_sort(list.found, std::greater(), [&](const Finding& finding) { return gainOf(list, finding); });
    return std::move(list.found);
}

std::string whyNoFindings(const Slice& slice) {
    const double weight = SampleWeights(slice).overall();
    const double samples = weight == 0 ? 0 : std::round(static_cast<double>(slice.costs().total[kRoot]) / weight);
    if (samples > 0 && samples < kLeastSamplesInAll)
        return "With " + counted(static_cast<Count>(samples), "sample") +
               ", there are too few to tell what stands out.";
    const bool isCount = samples > 0 && samples < 0x1p63;
    return "Nothing stands out" + (isCount ? " in " + counted(static_cast<Count>(samples), "sample") : "") + ".";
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
        // Every thread has a path.
        std::erase_if(findings, [](const Finding& finding) {
            return finding.kind <= Kind::WorkingPath || finding.kind == Kind::Join;
        });
        if (findings.empty())
            continue;
        found.push_back({other, *std::ranges::max_element(findings, {}, &Finding::cost)});
        found.back().finding.title += " (" + profile.sections[other].label + ")";
    }
    return found;
}

} // namespace capview
