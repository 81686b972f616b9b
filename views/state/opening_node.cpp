#include "views/state/opening_node.h"

#include <algorithm>

namespace capview {

NodeId openingNode(const Snapshot& snapshot) {
    constexpr Cost kLeastPartOfSelf = 20;
    const NodeId end = snapshot.openingEnds.empty() ? kRoot : snapshot.openingEnds.back();
    if (snapshot.comparison)
        return end;
    const CostColumns& costs = snapshot.slice->costs();
    const std::vector<NodeId> path = snapshot.slice->tree().pathTo(end);
    const NodeId busiest = std::ranges::max(path, {}, [&](NodeId node) { return costs.self[node]; });
    if (costs.self[busiest] >= costs.total[kRoot] / kLeastPartOfSelf)
        return busiest;
    std::size_t depth = std::min<std::size_t>(1, path.size() - 1);
    while (depth + 1 < path.size() && costs.total[path[depth + 1]] >= costs.total[kRoot] / 2)
        ++depth;
    return path[depth];
}

} // namespace capview
