#include "model/query/own_code.h"

#include "model/io/scan.h"
#include "model/text/names.h"

#include <algorithm>

namespace capview {
namespace {

using Texts = std::initializer_list<std::string_view>;

bool startsWithAny(std::string_view text, Texts starts) {
    return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

/// `clang` for both `clang++-19` and `libclang-cpp.so.19`.
std::string_view stemOf(std::string_view path) {
    std::string_view name = path.substr(path.rfind('/') + 1);
    skipPrefix(name, "lib");
    return name.substr(0, name.find_first_of("-+._ 0123456789"));
}

std::string_view fileOf(const ModuleFile& module) {
    return std::string_view(module.name).substr(module.name.rfind('/') + 1);
}

/// By name, since some formats give no paths.
bool isRuntimeModule(std::string_view name) {
    return name == "libc" || startsWithAny(name, {"[vdso]",      "ld-linux",    "ld-2.",    "ld-musl",   "ld.so",
                                                  "libc.",       "libc-",       "libm.",    "libm-",     "libpthread",
                                                  "libstdc++",   "libc++",      "libgcc_s", "libunwind", "libjemalloc",
                                                  "libtcmalloc", "libmimalloc", "libQt5",   "libQt6",    "libglib-",
                                                  "ntdll",       "kernel32",    "KERNEL32", "msvcrt",    "ucrtbase"});
}

bool isInstalledLibrary(const ModuleFile& module, const std::set<std::string_view>& programs) {
    const std::string_view name = fileOf(module);
    return (contains(name, ".so") || contains(name, ".ko")) && !programs.contains(stemOf(name)) &&
           startsWithAny(module.path, {"/lib/", "/lib32/", "/lib64/", "/usr/lib/", "/usr/lib32/", "/usr/lib64/"});
}

/// Valgrind gives files without their folders. These are where the C++ library and the loader allocate.
bool isBareSystemFile(std::string_view file) {
    return !contains(file, "/") &&
           (file.ends_with(".tcc") ||
            startsWithAny(file,
                          {"stl_", "new_allocator.h", "alloc_traits.h", "allocated_ptr.h", "basic_string.h",
                           "hashtable.h", "hashtable_policy.h", "unordered_map.h", "unordered_set.h", "unique_ptr.h",
                           "shared_ptr.h", "shared_ptr_base.h", "std_function.h", "char_traits.h", "dl-", "rtld.c"}));
}

bool isSystemFile(std::string_view file) {
    return isBareSystemFile(file) ||
           startsWithAny(file, {"/usr/include/", "/rustc/", "node:", "<frozen ", "<built-in>", "./elf/"}) ||
           contains(file, "/include/c++/") || contains(file, "/lib/python") || contains(file, "/node_modules/");
}

bool isSystemName(std::string_view name) {
    const Texts scopes{"std::",       "__gnu_cxx::", "__cxxabiv1::", "boost::",  "absl::", "core::",   "alloc::",
                       "hashbrown::", "<alloc::",    "<core::",      "<std::",   "java.",  "java/",    "jdk.",
                       "jdk/",        "System.",     "runtime.",     "syscall.", "sync.",  "internal/"};
    const Texts whole{"_start", "start_thread", "clone", "clone3", "__clone", "__clone3", "syscall", "(below main)"};
    // Finding the end of a return type is slow, and most names hold none of the scopes.
    return std::ranges::count(whole, name) > 0 ||
           startsWithAny(name, {"__libc_", "__cxa_", "operator new", "operator delete"}) ||
           (std::ranges::any_of(scopes, [name](std::string_view scope) { return contains(name, scope); }) &&
            startsWithAny(withoutReturnType(name), scopes));
}

} // namespace

bool isKernelCode(const FunctionTable& names, FunctionId function) {
    return startsWithAny(names.module(function), {"[kernel", "kernel.kallsyms", "vmlinux", "ntoskrnl"}) ||
           names.linkerName(function).ends_with("_[k]");
}

SystemCode::SystemCode(const Profile& profile) : names_(profile.functions) {
    for (const Dump& dump : profile.dumps)
        programs_.insert(stemOf(dump.program));
}

bool SystemCode::has(FunctionId function) const {
    return isInstalledLibrary(names_.moduleOf(function), programs_) || isRuntime(function);
}

bool SystemCode::isRuntime(FunctionId function) const {
    return isKernelCode(names_, function) || isRuntimeModule(fileOf(names_.moduleOf(function))) ||
           isSystemFile(names_.file(function)) || isSystemName(names_.name(function));
}

} // namespace capview
