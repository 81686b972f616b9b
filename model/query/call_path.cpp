#include "model/query/call_path.h"

#include "model/base/progress.h"

#include <algorithm>

namespace capview {
namespace {

std::vector<FunctionId> functionsOn(const CallPath& path, const FunctionTable& names) {
    std::vector<FunctionId> functions;
    for (const FunctionName& name : path)
        functions.push_back(name.in(names));
    return functions;
}

/// The deepest call of the path's last function whose own path has only steps of that one.
NodeId withFewerSteps(const CallTree& tree, std::span<const FunctionId> path) {
    NodeId best = kNoNode;
    std::vector<std::size_t> stepsUsed{0}; // By depth.
    for (NodeId node = 1; node < tree.size();) {
        stepsUsed.resize(tree.depth[node]);
        const auto step = std::find(path.begin() + stepsUsed.back(), path.end(), tree.function[node]);
        if (step == path.end()) {
            node = tree.end[node];
            continue;
        }
        stepsUsed.push_back(step - path.begin() + 1);
        if (*step == path.back() && (best == kNoNode || tree.depth[node] > tree.depth[best]))
            best = node;
        ++node;
    }
    return best;
}

/// The heaviest call of the path's last function whose own path has every step of that one.
NodeId withMoreSteps(const Slice& slice, std::span<const FunctionId> path) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    NodeId best = kNoNode;
    std::vector<std::size_t> stepsMet{0}; // By depth.
    const auto first = tree.function.begin(), last = tree.function.end();
    for (NodeId node = 1, nextCall = 0; node < tree.size();) {
        // Only a subtree that has a call of the function is worth a look.
        if (nextCall < node)
            nextCall = static_cast<NodeId>(std::find(first + node, last, path.back()) - first);
        if (nextCall >= tree.end[node]) {
            node = tree.end[node];
            continue;
        }
        stepsMet.resize(tree.depth[node]);
        stepsMet.push_back(stepsMet.back() + (tree.function[node] == path[stepsMet.back()]));
        const bool isWhole = stepsMet.back() == path.size();
        if (isWhole && (best == kNoNode || total[node] > total[best]))
            best = node;
        node = isWhole ? tree.end[node] : node + 1;
    }
    return best;
}

} // namespace

FunctionName FunctionName::of(const FunctionTable& names, FunctionId function) {
    return {std::string(names.module(function)), std::string(names.linkerName(function)),
            std::string(names.file(function)), names.position(function)};
}

CallPath callPathOf(const Slice& slice, NodeId node) {
    CallPath path;
    for (const NodeId step : slice.tree().pathTo(node))
        if (step != kRoot)
            path.push_back(FunctionName::of(slice.names(), slice.tree().function[step]));
    return path;
}

NodeId nodeAtPath(const Slice& slice, const CallPath& path) {
    const CallTree& tree = slice.tree();
    NodeId node = kRoot;
    for (const FunctionId function : functionsOn(path, slice.names())) {
        const NodeId last = tree.end[node];
        for (++node; node < last && tree.function[node] != function;)
            node = tree.end[node];
        if (node == last)
            return kNoNode;
    }
    return node;
}

NodeId nodeNearPath(const Slice& slice, const CallPath& path) {
    if (const NodeId same = nodeAtPath(slice, path); same != kNoNode)
        return same;
    const std::vector<FunctionId> functions = functionsOn(path, slice.names());
    const NodeId shorter = withFewerSteps(slice.tree(), functions), longer = withMoreSteps(slice, functions);
    if (shorter == kNoNode || longer == kNoNode)
        return std::min(shorter, longer);
    return path.size() - slice.tree().depth[shorter] < slice.tree().depth[longer] - path.size() ? shorter : longer;
}

std::vector<NodeId> matchNodes(const Slice& from, const Slice& to) {
    const CallTree &old = from.tree(), &now = to.tree();
    std::vector<FunctionId> same(from.names().size());
    for (FunctionId id = 0; id < same.size(); ++id) {
        stopIfCancelled(id);
        same[id] = to.names().find(from.names(), id);
    }

    std::vector<NodeId> match(old.size(), kNoNode);
    match[kRoot] = kRoot;
    // Indexed by function; an entry counts only while its parent is the one being matched.
    std::vector<NodeId> childWith(to.names().size(), kRoot);
    for (NodeId node = kRoot; node < old.size(); ++node) {
        stopIfCancelled(node);
        if (match[node] == kNoNode || old.isLeaf(node))
            continue;
        for (const NodeId child : now.children(match[node]))
            childWith[now.function[child]] = child;
        for (const NodeId child : old.children(node)) {
            const FunctionId function = same[old.function[child]];
            if (function != kNoFunction && now.parent[childWith[function]] == match[node])
                match[child] = childWith[function];
        }
    }
    return match;
}

} // namespace capview
