#include "views/tree/warm_calls.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

/// A comparison colours a change from half a percent on, and no colour may hide among the cold calls.
constexpr double kColdBelow = 1, kColdBelowInComparison = 0.5;
constexpr double kLeastPassedOn = 0.95;

struct Side {
    const CostColumns& costs;
    double leastWarm;

    bool isWarm(Cost cost) const { return cost != 0 && std::abs(static_cast<double>(cost)) >= leastWarm; }
    bool passesOn(NodeId node, NodeId callee) const {
        return !isWarm(costs.self[node]) &&
               static_cast<double>(costs.total[callee]) >= kLeastPassedOn * static_cast<double>(costs.total[node]);
    }
};

} // namespace

WarmCalls::WarmCalls(const Scene& scene) : coldBelow(scene.comparison ? kColdBelowInComparison : kColdBelow) {
    const CallTree& tree = scene.slice->tree();
    const Slice& base = scene.comparison ? *scene.comparison->before : *scene.slice;
    const double leastWarm = std::abs(static_cast<double>(base.shareBase())) * coldBelow / 100;
    const Side before{base.costs(), leastWarm}, after{scene.slice->costs(), leastWarm};
    const auto isWarm = [&](NodeId node) {
        return after.isWarm(after.costs.total[node]) || before.isWarm(before.costs.total[node]) ||
               tree.marks[node] & TotalUnknown;
    };
    for (NodeId node = kRoot; node < tree.size();) {
        if (node != kRoot && !isWarm(node)) {
            node = tree.end[node];
            continue;
        }
        std::size_t warm = 0;
        NodeId heir = kNoNode;
        for (const NodeId callee : tree.children(node)) {
            if (isWarm(callee)) {
                ++warm;
                heir = callee;
            }
        }
        const bool passesOn = warm == 1 && before.passesOn(node, heir) && after.passesOn(node, heir) &&
                              !scene.isLump(heir) && scene.slice->profile().shape != Shape::Flat;
        calls.push_back({node++, passesOn ? heir : kNoNode, warm > 0});
    }
}

const WarmCalls::Call* WarmCalls::find(NodeId node) const {
    const auto call = std::ranges::lower_bound(calls, node, {}, &Call::node);
    return call != calls.end() && call->node == node ? &*call : nullptr;
}

} // namespace capview
