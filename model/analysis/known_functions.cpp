#include "model/analysis/known_functions.h"

#include "model/base/progress.h"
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
    // Findings make one of these for every function.
    stopIfCancelled();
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

} // namespace capview
