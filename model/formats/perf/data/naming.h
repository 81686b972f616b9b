#pragma once

#include "model/base/progress.h"
#include "model/formats/perf/data/tasks.h"
#include "model/profile/profile.h"

namespace capview::perf {

/// What is at a location.
struct NamedLocation {
    std::vector<SiteId> sites; ///< That of its function, then one for each call that was inlined there.
    bool lacksName = false;
};

/// Looks up every location once, on all cores, and adds its module, functions and sites to the profile.
std::vector<NamedLocation> nameLocations(const Modules& modules, Tasks& tasks, Profile& profile, Progress& progress);

} // namespace capview::perf
