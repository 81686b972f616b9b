#include "model/profile/tree_builder.h"

#include <numeric>

namespace capview {

NodeId TreeBuilder::child(NodeId parent, FunctionId function) {
    FirstChild& first = firstChild_[parent];
    if (first.node == kNoNode) {
        first = {function, rows_.size()};
    } else if (first.function == function) {
        return first.node;
    } else if (const NodeId found = laterChildren_.find({parent, function}); found != kNoNode) {
        return found;
    } else {
        laterChildren_.add({parent, function}, rows_.size());
    }
    const NodeId node = rows_.append(parent, function);
    firstChild_.reserve(rows_.function.capacity());
    firstChild_.emplace_back();
    return node;
}

NodeId TreeBuilder::path(std::span<const FunctionId> functions) {
    // Neighbouring samples mostly share their outer calls.
    std::size_t shared = 0;
    while (shared < std::min(functions.size(), lastPath_.size()) &&
           rows_.function[lastPath_[shared]] == functions[shared])
        ++shared;
    lastPath_.resize(shared);
    NodeId node = shared ? lastPath_.back() : kRoot;
    for (const FunctionId function : functions.subspan(shared))
        lastPath_.push_back(node = child(node, function));
    return node;
}

void TreeBuilder::absorb(NodeId node, const CallTree& source, NodeId sourceNode) {
    for (std::size_t metric = 0; metric < rows_.costs.size(); ++metric) {
        addTo(rows_.costs[metric].self[node], source.costs[metric].self[sourceNode]);
        addTo(rows_.costs[metric].total[node], source.costs[metric].total[sourceNode]);
    }
    rows_.marks[node] |= source.marks[sourceNode];
    if (!rows_.calls.empty())
        addOrUnknown(rows_.calls[node], source.shownCalls(sourceNode));
    if (!rows_.lengths.empty() && !source.lengths.empty())
        rows_.lengths[node].merge(source.lengths[sourceNode]);
    if (!rows_.spreads.empty() && !source.spreads.empty())
        rows_.spreads[node].merge(source.spreads[sourceNode]);
}

std::size_t TreeBuilder::addMetric() {
    rows_.costs.push_back({std::vector<Cost>(rows_.size()), std::vector<Cost>(rows_.size())});
    return rows_.costs.size() - 1;
}

CallTree TreeBuilder::finish(Totals totals, std::vector<NodeId>* places) {
    laterChildren_ = {};
    firstChild_ = decltype(firstChild_)();
    if (totals == Totals::SumOfSelf)
        rows_.sumTotals();
    std::vector<NodeId> nodes(rows_.size() - 1, 0);
    std::iota(nodes.begin(), nodes.end(), 1);
    rows_.arrange(nodes, places);
    return std::move(rows_);
}

} // namespace capview
