#pragma once

#include "views/state/scene.h"

namespace capview {

/// The calls that are worth a box from the start. However large a tree is, it has few of them at each depth.
struct WarmCalls {
    struct Call {
        NodeId node;
        /// The callee that gets nearly all its cost, so that the two can share a box; else `kNoNode`.
        NodeId heir = kNoNode;
        bool hasWarmCallee = false;
    };

    double coldBelow = 0;    ///< In percent.
    std::vector<Call> calls; ///< In pre-order. Empty for the classic layout, which shares no box.

    WarmCalls() = default;
    explicit WarmCalls(const Scene& scene);

    /// Null for a cold call.
    const Call* find(NodeId node) const;
};

} // namespace capview
