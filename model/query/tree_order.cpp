#include "model/query/tree_order.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

/// Every node but the root, with each node's children together and the heaviest first.
std::vector<NodeId> heaviestFirst(const std::vector<NodeId>& parent, const std::vector<Cost>& weight) {
    // Where each node's children start, and, once they are in place, where they end.
    std::vector<NodeId> next(parent.size()), nodes(parent.size() - 1);
    for (NodeId node = 1; node < parent.size(); ++node)
        ++next[parent[node]];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), NodeId{0});
    for (NodeId node = 1; node < parent.size(); ++node)
        nodes[next[parent[node]]++] = node;
    for (NodeId first = 0; const NodeId last : next) {
        if (last > first + 1)
            std::sort(nodes.begin() + first, nodes.begin() + last,
                      [&](NodeId a, NodeId b) { return weight[a] != weight[b] ? weight[a] > weight[b] : a < b; });
        first = last;
    }
    return nodes;
}

} // namespace

CallTree sortedByCost(const CallTree& tree, std::size_t metric) {
    return tree.arranged(heaviestFirst(tree.parent, tree.costs[metric].total));
}

std::vector<NodeId> matchNodes(const CallTree& from, const FunctionTable& fromFunctions, const CallTree& to,
                               const FunctionTable& toFunctions) {
    std::vector<FunctionId> same(fromFunctions.size(), kProgramFunction);
    for (FunctionId id = 1; id < same.size(); ++id)
        same[id] =
            &fromFunctions == &toFunctions
                ? id
                : toFunctions.find(fromFunctions.module(id), fromFunctions.linkerName(id), fromFunctions.file(id));

    std::vector<NodeId> match(from.size(), kNoNode);
    match[kRoot] = kRoot;
    // Indexed by function; an entry counts only while its parent is the one being matched.
    std::vector<NodeId> childWith(toFunctions.size(), kRoot);
    for (NodeId node = kRoot; node < from.size(); ++node) {
        if (match[node] == kNoNode || from.isLeaf(node))
            continue;
        for (const NodeId child : to.children(match[node]))
            childWith[to.function[child]] = child;
        for (const NodeId child : from.children(node)) {
            const FunctionId function = same[from.function[child]];
            if (function != kNoFunction && to.parent[childWith[function]] == match[node])
                match[child] = childWith[function];
        }
    }
    return match;
}

} // namespace capview
