#include "model/query/own_code.h"

#include "model/base/parallel.h"
#include "model/io/scan.h"
#include "model/text/names.h"

#include <algorithm>
#include <map>
#include <set>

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

bool isSystemModule(const ModuleFile& module, const std::set<std::string_view>& programs) {
    const std::string_view name = std::string_view(module.name).substr(module.name.rfind('/') + 1);
    // Some formats give no paths.
    if (startsWithAny(name, {"[kernel", "[vdso]", "vmlinux", "ld-linux", "ld-2.", "ld-musl", "libc.so", "libc-2.",
                             "libm.so", "libm-2.", "libpthread", "libstdc++", "libc++", "libgcc_s"}))
        return true;
    return (contains(name, ".so") || contains(name, ".ko")) && !programs.contains(stemOf(name)) &&
           startsWithAny(module.path, {"/lib/", "/lib32/", "/lib64/", "/usr/lib/", "/usr/lib32/", "/usr/lib64/"});
}

bool isSystemFile(std::string_view file) {
    return startsWithAny(file, {"/usr/include/", "/rustc/", "node:", "<frozen "}) || contains(file, "/include/c++/") ||
           contains(file, "/lib/python") || contains(file, "/node_modules/");
}

bool isSystemName(std::string_view name) {
    const Texts scopes{"std::", "__gnu_cxx::", "__cxxabiv1::", "java.", "java/", "jdk.", "jdk/", "runtime."};
    // Finding the end of a return type is slow, and most names hold none of the scopes.
    return name == "_start" || name.ends_with("_[k]") || name.starts_with("__libc_") ||
           (std::ranges::any_of(scopes, [name](std::string_view scope) { return contains(name, scope); }) &&
            startsWithAny(withoutReturnType(name), scopes));
}

} // namespace

std::vector<char> systemFunctions(const Profile& profile) {
    const FunctionTable& names = profile.functions;
    std::set<std::string_view> programs;
    for (const Dump& dump : profile.dumps)
        programs.insert(stemOf(dump.program));
    std::map<const ModuleFile*, bool> modules;
    for (FunctionId function = 0; function < names.size(); ++function)
        if (const auto [entry, isNew] = modules.try_emplace(&names.moduleOf(function)); isNew)
            entry->second = isSystemModule(*entry->first, programs);
    return flagged(names.size(), [&](FunctionId function) {
        return modules.at(&names.moduleOf(function)) || isSystemFile(names.file(function)) ||
               isSystemName(names.name(function));
    });
}

} // namespace capview
