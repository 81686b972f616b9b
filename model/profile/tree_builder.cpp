#include "model/profile/tree_builder.h"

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

CallTree TreeBuilder::finish(std::vector<NodeId>* places) {
    laterChildren_ = {};
    firstChild_ = decltype(firstChild_)();
    rows_.sumTotals();
    rows_.arrange(places);
    return std::move(rows_);
}

} // namespace capview
