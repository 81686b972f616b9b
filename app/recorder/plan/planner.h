#pragma once

#include "app/recorder/plan/module_code.h"

#include <string>

namespace capview::recorder {

/// Decides which functions of a module can be patched without changing what it does, and how. When in doubt it leaves
/// a function alone. Returns the bytes of a `PlanView`.
std::string makePlan(const ModuleCode& module);

} // namespace capview::recorder
