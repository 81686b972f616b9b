#include "model/findings/finding_list.h"

#include "model/analysis/known_functions.h"
#include "model/base/progress.h"
#include "model/profile/probe_costs.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>

namespace capview {
namespace {

/// `_json` for `_json.cpython-311.so`, and `python3.11` as it is.
std::string_view withoutEndings(std::string_view module) {
    const auto ending = std::ranges::adjacent_find(
        module, [](char dot, char next) { return dot == '.' && (next < '0' || next > '9'); });
    return ending == module.begin() ? module : std::string_view(module.begin(), ending);
}

} // namespace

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
    const FunctionId function = tree.function[node];
    std::optional<bool>& known = isUsers_[function];
    if (!known)
        known = node != kRoot && slice.names().hasName(function) && !slice.names().has(function, Trait::Synthetic) &&
                !system_.has(function);
    return *known;
}

bool FindingList::isRuntime(NodeId node) const {
    const FunctionId function = tree.function[node];
    return !isUsers(node) && (!slice.names().hasName(function) || slice.names().has(function, Trait::Synthetic) ||
                              system_.isRuntime(function));
}

NodeId FindingList::usersCaller(NodeId node) const {
    // Beyond that, a caller says little about the cause.
    constexpr int kFarthest = 64;
    // The callers in a flat profile's tree are only headings.
    if (slice.profile().shape == Shape::Flat)
        return kNoNode;
    NodeId unnamed = kNoNode;
    for (int step = 0; step < kFarthest && (node = tree.parent[node]) != kNoNode; ++step) {
        if (!isUsers(node) || waits.of(tree.function[node]) != Wait::None)
            continue;
        if (!isNamedByAddress(slice.nameOf(node)))
            return node;
        unnamed = unnamed == kNoNode ? node : unnamed;
    }
    return unnamed;
}

void FindingList::markExplained(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes)
        std::fill(isExplained_.begin() + node, isExplained_.begin() + tree.end[node], true);
}

std::string FindingList::named(FunctionId function) const {
    if (function == kProgramFunction)
        return "The program";
    const FunctionTable& names = slice.names();
    const std::string_view name = names.name(function);
    if (const std::size_t offset = name.rfind("+0x"); offset != std::string_view::npos)
        return briefName(withoutEndings(name.substr(0, offset))).append(name.substr(offset, 20));
    if (names.hasName(function))
        return briefName(name.substr(0, name.find(".lto_priv.")));
    return names.module(function).empty() ? "unnamed code" : "unnamed code in " + briefName(names.module(function));
}

std::string FindingList::figure(Cost cost) const {
    return formatCostWithUnit(cost, slice.metric()) + " (" + shareText(cost) +
           (hasIdleThreads() ? " without idle threads)" : ")");
}

std::string FindingList::shareText(Cost cost) const {
    return formatShare(hasIdleThreads() ? shareOf(cost, slice.shareBase() - (total[kRoot] - busy)) : slice.share(cost));
}

bool FindingList::isMostlyProbe(NodeId node, bool bySelf) const {
    if (tree.calls.empty() || slice.scope().sections.empty() || node == kRoot || node >= tree.size() ||
        !slice.metric().isTime() || slice.metric().kind == Metric::Kind::Waiting)
        return false;
    // The dumps of one run have much the same.
    const Profile& profile = slice.profile();
    const ProbeCosts costs = probeCostsOf(profile.dumps[profile.sections[slice.scope().sections.back()].dump]);
    // A timed call's probe is in its figure, less a mean. Samples tell most of a counted call's probe from the call.
    const auto doubtOf = [&](NodeId call) {
        return static_cast<double>(std::max<Count>(tree.calls[call], 0)) *
               (tree.marks[call] & Sampled ? costs.counted / 4 : costs.timed);
    };
    if (!bySelf)
        return static_cast<double>(total[node]) < doubtOf(node);
    double doubt = doubtOf(node);
    for (const NodeId child : tree.children(node))
        doubt += doubtOf(child);
    // A probe falls half to the caller, and half to the callee.
    return static_cast<double>(slice.costs().self[node]) < doubt / 2;
}

bool FindingList::add(Finding finding) {
    stopIfCancelled();
    const bool isOfOneCall = finding.kind == Finding::Kind::SlowCall || finding.kind == Finding::Kind::Spike;
    if (!isOfOneCall && isMostlyProbe(finding.node, finding.kind == Finding::Kind::SelfCost))
        return false;
    // A spike's length is timed, also where the rest of its function is sampled.
    if (finding.kind != Finding::Kind::Spike && !isSupported(finding.function, finding.cost))
        return false;
    finding.sentence += finding.isEstimated ? ", by an estimate from the call graph." : ".";
    found.push_back(std::move(finding));
    return true;
}

} // namespace capview
