#pragma once

#include "model/findings/finding_list.h"

namespace capview {

/// Joins, sleeps, and input and output.
void findWaits(FindingList& list);

} // namespace capview
