#pragma once

#include "model/findings/findings.h"

namespace capview {

/// The findings of one slice as they are made, and the wording that they share.
struct FindingList {
    const Slice& slice;
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    std::vector<Finding> found;

    /// Whether it is this much of the cost in view.
    bool matters(Cost cost, double percent = 2) const;
    std::string named(FunctionId function) const;
    std::string namedAt(NodeId node) const { return named(tree.function[node]); }
    /// `12.0 ms (3.0 %)`.
    std::string figure(Cost cost) const;
    /// Ends its sentence.
    void add(Finding finding);
};

} // namespace capview
