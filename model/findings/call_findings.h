#pragma once

#include "model/findings/finding_list.h"

/// The findings that take call counts.
namespace capview {

/// Functions that are called very often for each call of their caller.
void findExplosions(FindingList& list);
/// Single calls that took far longer than the others.
void findSlowCalls(FindingList& list);

} // namespace capview
