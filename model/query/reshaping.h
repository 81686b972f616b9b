#pragma once

#include "model/profile/call_tree.h"

#include <functional>

/// Trees made from trees. Calls that end up on the same path become one.
namespace capview {

struct Reshaped {
    CallTree tree;
    /// For each node of the old tree, the one that has its self cost now; `kNoNode` if it was left out.
    std::vector<NodeId> places;
};

enum class FocusStep { Keep, Enter, Skip };

/// Keeps the subtrees at which `stepAt` says so, as children of the program node.
Reshaped focused(const CallTree& tree, const FunctionTable& names, const std::function<FocusStep(NodeId)>& stepAt);

/// Each call of a hidden function gives its self cost and its callees to its caller, unless it has one of
/// `sparedMarks`.
Reshaped withoutHidden(const CallTree& tree, const FunctionTable& names, std::span<const char> isHidden,
                       std::uint8_t sparedMarks = 0);

/// A call of a function that is already on its path joins the outer call.
Reshaped withoutRecursion(const CallTree& tree, const FunctionTable& names);

} // namespace capview
