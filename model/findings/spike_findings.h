#pragma once

#include "model/findings/finding_list.h"

namespace capview {

/// Rare calls that took far longer than usual, however small their share, and what they did differently.
void findSpikes(FindingList& list);

} // namespace capview
