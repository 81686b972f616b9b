#pragma once

#include "model/profile/profile.h"

namespace capview::cap {

/// An incomplete call whose `*` may stand in place of its module's first letter.
struct CutRow {
    std::size_t section;
    NodeId node;
    std::string module, name;
};

/// Gives such rows of the last dump their functions. The letter comes back if just one other module of the dump fits.
void restoreCutModules(Profile& profile, const std::vector<CutRow>& rows);

} // namespace capview::cap
