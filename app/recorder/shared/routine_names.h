#pragma once

#include "app/recorder/shared/snapshot.h"

namespace capview::recorder {

/// How a dump spells its functions, so that no two become one. See docs/cap-format.md.
struct RoutineNames {
    /// Names are cut to `length`, unless that is zero.
    RoutineNames(const Snapshot& snapshot, std::size_t length);

    std::vector<std::string> routines; ///< For the rows.
    std::string blocks;                ///< The modules, and the functions that a name alone does not tell.
};

} // namespace capview::recorder
