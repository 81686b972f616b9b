#include "app/recorder/shared/routine_names.h"

#include "app/recorder/shared/block.h"
#include "app/recorder/shared/text.h"

#include <algorithm>
#include <map>

namespace capview::recorder {
namespace {

/// Symbol tables give a source file without its folder, so even that can repeat.
std::string sourceOf(const Symbols::Function& function) {
    const std::string file = function.file.empty() ? "?" : function.file;
    return function.namesake == 1 ? file : file + " (" + std::to_string(function.namesake) + ')';
}

} // namespace

RoutineNames::RoutineNames(const Snapshot& snapshot, std::size_t length) {
    Block modules, files, functions;
    for (const Snapshot::Module& module : snapshot.modules)
        modules.add({modules.next(), module.label, module.path, module.buildId});

    std::vector<std::string> names;
    std::map<std::pair<std::uint32_t, std::string>, unsigned> cutNames;
    std::map<std::string, unsigned> uses;
    for (const auto& [module, function, isSynthetic] : snapshot.routines) {
        std::string& name = names.emplace_back(oneLine(function.name));
        if (length && name.size() >= length) {
            name.resize(length);
            if (const unsigned count = ++cutNames[{module, name}]; count > 1)
                name.append("~").append(std::to_string(count));
        }
        ++uses[routines.emplace_back(snapshot.modules[module].label + ':' + name)];
    }
    for (std::size_t index = 0; index < routines.size(); ++index) {
        const auto& [module, function, isSynthetic] = snapshot.routines[index];
        const auto hasLabel = [&label = snapshot.modules[module].label](const auto& other) {
            return other.label == label;
        };
        if (!isSynthetic && !function.namesake && uses[routines[index]] == 1 &&
            std::ranges::count_if(snapshot.modules, hasLabel) == 1)
            continue;
        const std::size_t file = function.namesake ? files.add({files.next(), sourceOf(function)}) : 0;
        const std::size_t number = functions.add(
            {std::to_string(module + 1), names[index], std::to_string(file), "", "", isSynthetic ? "s" : ""});
        routines[index].append(" #").append(std::to_string(number));
    }
    blocks = modules.named("Modules") + files.named("Files") + functions.named("Functions");
}

} // namespace capview::recorder
