#pragma once

#include "views/state/snapshot.h"

namespace capview {

/// The call to look at first. It is the one on the hot path that itself spends most or, if none spends much, the last
/// that still has half of all the cost. In a comparison it is the biggest change.
NodeId openingNode(const Snapshot& snapshot);

} // namespace capview
