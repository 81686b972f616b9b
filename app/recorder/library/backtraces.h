#pragma once

#include "app/recorder/library/loaded_module.h"

namespace capview::recorder {

/// For `backtrace` and `_Unwind_Backtrace`: a function that does as the one of that name in `definer` does, but leaves
/// out the thunks, so that a program finds just its own frames. Zero for any other.
Address backtraceWithoutThunks(std::string_view name, const LoadedModule& definer);

} // namespace capview::recorder
