#pragma once

#include "app/recorder/library/loaded_module.h"
#include "app/recorder/shared/recording.h"

// The recording's list of modules, from which a dump names the functions, even of modules that are gone by then.

namespace capview::recorder {

/// The index of the module that holds an address now, or `kNoModule`.
std::uint32_t moduleAt(Address address);

/// `Plain` for `kNoModule`.
ModuleRecord::Kind kindOfModule(std::uint32_t index);

/// Whether the list has a module of this name at these addresses.
bool isNoted(const LoadedModule& module);

/// Enters a module that has just been loaded, and retires those that were at its addresses before.
/// Returns its index, which stays the same when the same file comes back to the same place.
std::uint32_t noteModule(const LoadedModule& module);

} // namespace capview::recorder
