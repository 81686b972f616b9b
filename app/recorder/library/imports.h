#pragma once

#include "app/recorder/library/loaded_module.h"
#include "app/recorder/shared/recording.h"
#include "app/recorder/shared/settings.h"

#include <map>

namespace capview::recorder {

/// A patched slot of a global offset table.
struct Import {
    /// What the slot held. While it is still unbound, the dynamic linker writes the function's address here.
    Published<Address> target;
    /// That of its calls, with its own number above the label. Zero if they are passed on without being counted.
    std::uint64_t key;
    /// The address that the function goes by, if a program that is not position-independent has given it another.
    Address alias;
    /// The index of its relocation. See `capImport`.
    std::uint32_t relocation;
};
static_assert(sizeof(Import) == 1 << CAP_IMPORT_SHIFT && offsetof(Import, target) == CAP_IMPORT_TARGET &&
              offsetof(Import, key) == CAP_IMPORT_KEY && offsetof(Import, relocation) == CAP_IMPORT_RELOCATION);

extern std::array<Import, kImportCount> imports asm("capImports") __attribute__((visibility("hidden")));

/// The one that calibration calls. Its label is the empty text.
constexpr std::uint32_t kCalibrationImport = 0;

/// The program also goes by the name it was started under, which may be a link or a script.
bool isNamedBy(const Patterns& patterns, const LoadedModule& module);

/// Leads a module's calls of the compiler's hooks to the recorder. With RTLD_DEEPBIND they would reach the C library's.
void claimHooks(const LoadedModule& module, std::span<const LoadedModule> loaded);

/// Redirects calls between modules through the probes, as [PATCH IMPORTS] and [PATCH CALLERS] ask, and
/// those of a module whose functions are patched.
class Patcher {
public:
    /// The first `startupCount` modules are those that the program started with.
    Patcher(Patterns importers, Patterns callees, std::size_t startupCount);

    /// Patches one of the loaded modules. `record` is its index in the recording.
    void patch(const LoadedModule& module, std::uint32_t record, std::span<const LoadedModule> loaded);

private:
    class Pass;

    Patterns importers_;
    Patterns callees_;
    std::size_t startupCount_;
    std::uint32_t used_ = kCalibrationImport + 1;
    /// By module and slot, so that loading a library over and over uses nothing up.
    std::map<std::pair<std::uint32_t, Address>, std::uint32_t> numbers_;
};

} // namespace capview::recorder
