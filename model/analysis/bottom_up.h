#pragma once

#include "model/query/slice.h"

namespace capview {

/// A row of the bottom-up tree: the part of a function's cost that came by way of one chain of callers.
struct BottomUpRow {
    /// A node of the function, and the node that many callers above it.
    struct Trail {
        NodeId origin, caller;
    };

    FunctionId function = kNoFunction; ///< The outermost of the chain.
    Count calls = 0;                   ///< These three are the innermost function's, and may be `kUnknown`.
    Cost self = 0, total = 0;
    NodeId node = kNoNode; ///< The heaviest node of `function` in such a chain, if the tree has one.
    bool hasCallers = false;
    std::vector<Trail> trails; ///< Empty in a top row, which stands for all nodes of its function.
};

/// A row for each function of the list, with the list's figures. In a comparison, `before` is the other side, and the
/// functions that are gone have rows too, with no calls and no cost.
std::vector<BottomUpRow> bottomUpRows(const Slice& slice, const Slice* before = nullptr);
/// A row for each caller that makes the chain one longer.
std::vector<BottomUpRow> callersOf(const Slice& slice, const BottomUpRow& row);

} // namespace capview
