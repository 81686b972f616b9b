#include "model/findings/finding_list.h"

#include "model/analysis/known_functions.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>

namespace capview {

FindingList::FindingList(const Slice& subject)
    : slice(subject), isExplained_(tree.size()), isUsers_(slice.names().size()) {}

bool FindingList::matters(Cost cost, double percent) const {
    return busy > 0 && shareOf(cost, busy) >= percent;
}

bool FindingList::isSupported(FunctionId function, Cost cost) const {
    constexpr double kLeastSamples = 10;
    // Half a sample allows for rounding.
    return static_cast<double>(cost) >= (kLeastSamples - 0.5) * weights_.of(function, Part::Total) &&
           static_cast<double>(total[kRoot]) >= (kLeastSamplesInAll - 0.5) * weights_.overall();
}

Wait FindingList::waitAround(NodeId node) const {
    if (!waits.isInside(node))
        return Wait::None;
    return waits.of(tree.function[*std::prev(std::ranges::upper_bound(waits.nodes(), node))]);
}

bool FindingList::isUsers(NodeId node) const {
    std::optional<bool>& known = isUsers_[tree.function[node]];
    if (!known)
        known = isUsersCode(slice.names(), tree.function[node]);
    return *known;
}

NodeId FindingList::usersCaller(NodeId node) const {
    // Beyond that, a caller says little about the cause.
    constexpr int kFarthest = 64;
    // The callers in a flat profile's tree are only headings.
    if (slice.profile().shape == Shape::Flat)
        return kNoNode;
    for (int step = 0; step < kFarthest && (node = tree.parent[node]) != kNoNode; ++step)
        if (isUsers(node) && waits.of(tree.function[node]) == Wait::None)
            return node;
    return kNoNode;
}

void FindingList::markExplained(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes)
        std::fill(isExplained_.begin() + node, isExplained_.begin() + tree.end[node], true);
}

std::string FindingList::named(FunctionId function) const {
    if (function == kProgramFunction)
        return "The program";
    const FunctionTable& names = slice.names();
    if (names.hasName(function))
        return briefName(names.name(function));
    return names.module(function).empty() ? "unnamed code" : "unnamed code in " + briefName(names.module(function));
}

std::string FindingList::figure(Cost cost) const {
    return formatCostWithUnit(cost, slice.metric()) + " (" + shareText(cost) +
           (hasIdleThreads() ? " without idle threads)" : ")");
}

std::string FindingList::shareText(Cost cost) const {
    return formatShare(hasIdleThreads() ? shareOf(cost, slice.shareBase() - (total[kRoot] - busy)) : slice.share(cost));
}

bool FindingList::add(Finding finding) {
    // A spike's length is timed, also where the rest of its function is sampled.
    if (finding.kind != Finding::Kind::Spike && !isSupported(finding.function, finding.cost))
        return false;
    finding.sentence += finding.isEstimated ? ", by an estimate from the call graph." : ".";
    found.push_back(std::move(finding));
    return true;
}

} // namespace capview
