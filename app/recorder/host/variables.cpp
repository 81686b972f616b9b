#include "app/recorder/host/variables.h"

#include "app/recorder/host/library_path.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/text.h"

#include <algorithm>

namespace capview::recorder {
namespace {

std::string extended(const char* variable, const std::string& value) {
    return joined(std::vector{environmentValue(variable), value}, ":");
}

/// Without another copy of the library, such as that of `capview setup`: two would time each patched call twice.
std::string preloading(const std::filesystem::path& library) {
    std::string earlier = environmentValue("LD_PRELOAD");
    std::ranges::replace(earlier, ' ', ':');
    std::vector<std::string> libraries = split(earlier, ':');
    std::erase_if(libraries, [](const std::string& path) { return fileName(path).starts_with("libcapprof.so"); });
    libraries.push_back(library);
    return joined(libraries, ":");
}

} // namespace

Child::Variables variablesFor(const Collector& collector, const Settings& settings) {
    Child::Variables variables{
        {kCollectorVariable, collector.contact().toText()},
        {kOutputVariable, collector.outputPath()},
        {kFunctionsVariable,
         settings.functions ? kNameSeparator + joined(*settings.functions, {&kNameSeparator, 1}) : ""},
        {kImportsVariable, joined(settings.imports, {&kNameSeparator, 1})},
        {kCallersVariable, joined(settings.callers, {&kNameSeparator, 1})}};
    std::filesystem::path library = libraryPath();
    // LD_PRELOAD ends a path at a blank, and the search path does not.
    if (library.string().find(' ') != std::string::npos) {
        variables["LD_LIBRARY_PATH"] = extended("LD_LIBRARY_PATH", library.parent_path());
        library = library.filename();
    }
    variables["LD_PRELOAD"] = preloading(library);
    variables["ASAN_OPTIONS"] = extended("ASAN_OPTIONS", kAsanAllowsPreloading);
    return variables;
}

} // namespace capview::recorder
