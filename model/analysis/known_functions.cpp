#include "model/analysis/known_functions.h"

#include "model/io/scan.h"
#include "model/text/names.h"

namespace capview {
namespace {

/// Without what C libraries, linkers and interpreters add: `__GI___libc_read`, `_Sleep@4`, ``libc.so`read``,
/// `php::usleep`, `<built-in method time.sleep>`.
std::string_view undecorated(std::string_view name) {
    name = name.substr(name.find('`') + 1);
    name = name.substr(0, name.find_first_of("@+"));
    // Python's tracers add the source place. Only with a scope is such a name sure to be the library's.
    if (const std::size_t place = name.find(" ("); name.find('.') < place)
        name = name.substr(0, place);
    if (skipPrefix(name, "<built-in method "))
        name = name.substr(0, name.find('>'));
    while (skipPrefix(name, "php::") || skipPrefix(name, "posix.") || skipPrefix(name, "_") ||
           skipPrefix(name, "GI_") || skipPrefix(name, "libc_")) {
    }
    return name;
}

bool isIn(std::string_view names, std::string_view word) {
    for (std::string_view name = takeWord(names); !name.empty(); name = takeWord(names))
        if (name.ends_with('*') ? word.starts_with(name.substr(0, name.size() - 1)) : word == name)
            return true;
    return false;
}

} // namespace

KnownName::KnownName(std::string_view readableName)
    : word_(undecorated(shorten(readableName, Shortening::NoTemplateArguments))) {
    if (word_.starts_with("operator "))
        word_.erase(std::string_view("operator").size(), 1);
    if (contains(word_, " "))
        word_.clear();
}

bool KnownName::isIn(std::string_view names) const {
    return capview::isIn(names, word_);
}

bool isNamedByAddress(std::string_view name) {
    return name.starts_with("0x") || contains(name, "+0x");
}

bool isKernelCode(const FunctionTable& names, FunctionId function) {
    return isIn("[kernel* kernel.kallsyms vmlinux* ntoskrnl*", names.module(function)) ||
           names.linkerName(function).ends_with("_[k]");
}

bool isUsersCode(const FunctionTable& names, FunctionId function) {
    constexpr std::string_view kModules = "libc libc.* libc-* libm.* libm-* libstdc++* libc++* libgcc_s* libpthread*"
                                          " libunwind* ld-* ld.so* [vdso] libjemalloc* libtcmalloc* libmimalloc*"
                                          " libQt5* libQt6* libglib-* ntdll* kernel32* KERNEL32* msvcrt* ucrtbase*";
    constexpr std::string_view kNames = "std::* gnu_cxx::* cxxabiv1::* cxa_* boost::* absl::* core::* alloc::*"
                                        " hashbrown::* <alloc::* <core::* <std::* runtime.* syscall.* internal/*"
                                        " sync.* java.* java/* System.* operatornew* operatordelete* start"
                                        " start_main start_call_main start_thread clone clone3 syscall";
    return function != kProgramFunction && names.hasName(function) && !names.has(function, Trait::Synthetic) &&
           !isKernelCode(names, function) && !isIn(kModules, names.module(function)) &&
           !KnownName(names.name(function)).isIn(kNames);
}

} // namespace capview
