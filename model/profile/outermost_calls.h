#pragma once

#include "model/profile/call_tree.h"

namespace capview {

/// The rule that recursion counts once: of some calls, a total takes only those that lie inside no other.
class OutermostCalls {
public:
    /// Whether this call counts. Calls must come in pre-order. If they come from several trees, one after the other,
    /// `nodesBefore` is the size of the earlier ones.
    bool admit(const CallTree& tree, NodeId node, std::uint64_t nodesBefore = 0) {
        if (nodesBefore + node < countedUntil_)
            return false;
        countedUntil_ = nodesBefore + tree.end[node];
        return true;
    }

private:
    std::uint64_t countedUntil_ = 0;
};

} // namespace capview
