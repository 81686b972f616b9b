#pragma once

#include "model/query/slice.h"

namespace capview {

/// The way from a slice that no transform made to one that transforms made of it. The last must outlive it.
class TransformTrail {
public:
    explicit TransformTrail(const Slice& last) : first_(&last), functions_(last.tree().function) {
        for (; first_->source(); first_ = first_->source().get())
            steps_.insert(steps_.begin(), first_->places());
    }

    const Slice& first() const { return *first_; }
    bool isEmpty() const { return steps_.empty(); }

    /// The box in the last slice of a node of the first, which is a call of `function`; `kNoNode` if it has none.
    NodeId boxOf(NodeId node, FunctionId function) const {
        for (auto step = steps_.begin(); step != steps_.end() && node != kNoNode; ++step)
            node = (*step)[node];
        // A hidden call's cost has a place, but the box there is its caller's.
        return node != kNoNode && functions_[node] == function ? node : kNoNode;
    }

private:
    const Slice* first_;
    std::span<const FunctionId> functions_;
    std::vector<std::span<const NodeId>> steps_;
};

} // namespace capview
