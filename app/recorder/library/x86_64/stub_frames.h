#pragma once

#include "app/recorder/library/loaded_module.h"

// Stubs have no unwind table, but a signal may arrive in one, and its handler may throw or take a backtrace. The
// instructions that were moved there are described by the table of the function that they came from.

namespace capview::recorder {

/// One writer at a time.
void noteStubs(std::string_view stubs);

/// If the module is GCC's unwinder, has it find a function's table for the function's stub as well.
void teachUnwinder(const LoadedModule& module);

} // namespace capview::recorder
