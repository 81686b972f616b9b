#pragma once

#include "model/profile/call_tree.h"

namespace capview {

enum class ChildOrder { ByCost, ByCall };

/// The same tree with each node's heaviest child first. Ties keep their order. Parents must precede their children, but
/// the nodes need not be in pre-order.
CallTree sortedByCost(const CallTree& tree, std::size_t metric);

/// For each node of `from`, the node of `to` with the same call path, or `kNoNode`.
std::vector<NodeId> matchNodes(const CallTree& from, const FunctionTable& fromFunctions, const CallTree& to,
                               const FunctionTable& toFunctions);

} // namespace capview
