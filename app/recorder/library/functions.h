#pragma once

#include "app/recorder/library/loaded_module.h"
#include "app/recorder/shared/settings.h"

namespace capview::recorder {

/// Patches the entries of a module's functions by the collector's plan, if it is the program, one of its own libraries,
/// or among those that are `wanted` besides. The module must be in the recording's list, and its code must not have
/// run.
void patchFunctions(const LoadedModule& module, const std::optional<Patterns>& wanted);

} // namespace capview::recorder
