#include "views/tree/box_sharing.h"

#include <algorithm>

namespace capview {

std::size_t BoxSharing::Run::lineOf(NodeId call) const {
    const std::size_t index = std::ranges::lower_bound(calls, call) - calls.begin();
    return index == 0 ? 0 : std::max(index + lineCount(), calls.size() + 1) - calls.size();
}

BoxSharing::BoxSharing(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags,
                       std::span<const NodeId> pruned)
    : roles_(scene.slice->tree().size()) {
    const CallTree& tree = scene.slice->tree();
    for (const NodeId node : pruned)
        roles_[node] = Role::Hidden;
    for (const auto& [node, heir, hasWarmCallee] : warm.calls) {
        if (heir != kNoNode && !(flags[node] & Expansion::StandsAlone) && roles_[node] != Role::Hidden &&
            roles_[heir] != Role::Hidden) {
            // An heir is the only warm callee, so it is the next warm call.
            if (std::exchange(roles_[node], Role::InRun) == Role::Own)
                runs_.push_back({{node}});
            runs_.back().calls.push_back(heir);
            for (const NodeId callee : tree.children(node))
                roles_[callee] = callee == heir ? Role::EndsRun : Role::Hidden;
        } else if (hasWarmCallee &&
                   (flags[node] & (Expansion::Expanded | Expansion::ShowsCold)) == Expansion::Expanded) {
            shareCold(scene, warm, node);
        }
    }
}

void BoxSharing::shareCold(const Scene& scene, const WarmCalls& warm, NodeId caller) {
    const std::vector<Cost>& total = scene.slice->costs().total;
    const std::vector<Cost>& before = scene.comparison ? scene.comparison->before->costs().total : total;
    Cold cold;
    NodeId first = kNoNode;
    for (const NodeId callee : scene.slice->order().children(caller)) {
        if (roles_[callee] == Role::Hidden || warm.find(callee))
            continue;
        roles_[callee] = Role::Hidden;
        first = cold.count++ == 0 ? callee : first;
        cold.total += total[callee];
        cold.totalBefore += before[callee];
    }
    if (cold.count > 0)
        roles_[first] = cold.count > 1 ? Role::ForCold : Role::Own;
    if (cold.count > 1)
        cold_.emplace(first, cold);
}

const BoxSharing::Run* BoxSharing::runOf(NodeId node) const {
    if (roles_[node] != Role::InRun && roles_[node] != Role::EndsRun)
        return nullptr;
    return &*std::prev(std::ranges::upper_bound(runs_, node, {}, [](const Run& run) { return run.calls.front(); }));
}

} // namespace capview
