#pragma once

#include "model/findings/finding_list.h"

/// The findings that sum a kind of cost over the whole program, and name the user's functions behind it.
namespace capview {

/// Allocation, copying, exceptions, locks and the kernel.
void findCauses(FindingList& list);

} // namespace capview
