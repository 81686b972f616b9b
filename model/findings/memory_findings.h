#pragma once

#include "model/findings/finding_list.h"

namespace capview {

/// For a metric of memory: the user's functions that hold or allocate most of it. Where the profile also knows leaks or
/// temporary allocations, those that cause most of these.
void findMemoryUsers(FindingList& list);

/// The call that is blamed for each node's memory: the innermost that is the user's. `kNoNode` where none will do.
std::vector<NodeId> holderOfEachNode(const FindingList& list);

} // namespace capview
