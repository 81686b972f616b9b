#include "model/profile/modules.h"

#include <algorithm>
#include <vector>

namespace capview {
namespace {

/// The last `parts` parts of a path.
std::string_view endOf(std::string_view path, std::size_t parts) {
    std::size_t separator = path.size();
    for (; parts > 0; --parts) {
        separator = path.substr(0, separator).find_last_of("/\\");
        if (separator == std::string_view::npos)
            return path;
    }
    return separator + 1 == path.size() ? path : path.substr(separator + 1);
}

} // namespace

std::string_view ModuleTable::addFile(std::string_view path, std::string_view buildId) {
    const std::string build = buildId.empty() ? "" : std::string(buildId).append(endOf(path, 1));
    if (const auto same = keyOfBuild_.find(build); same != keyOfBuild_.end())
        return same->second;
    auto& [key, entry] = *entries_.try_emplace(std::string(path)).first;
    if (entry.module.path.empty())
        entry.module = {key, key, std::string(buildId)};
    else if (entry.module.buildId.empty())
        entry.module.buildId = buildId;
    if (!build.empty())
        keyOfBuild_.emplace(build, key);
    return key;
}

const ModuleFile& ModuleTable::use(std::string_view key) {
    auto found = entries_.find(key);
    if (found == entries_.end())
        found = entries_.emplace(key, Entry{{std::string(key)}}).first;
    found->second.isUsed = true;
    return found->second.module;
}

void ModuleTable::nameFiles() {
    keyOfName_.clear();
    std::vector<ModuleFile*> unnamed;
    for (auto& [key, entry] : entries_)
        if (entry.isUsed && !entry.module.path.empty())
            unnamed.push_back(&entry.module);

    for (std::size_t parts = 1; !unnamed.empty(); ++parts) {
        std::map<std::string_view, int> takers;
        for (const ModuleFile* module : unnamed)
            ++takers[endOf(module->path, parts)];
        std::erase_if(unnamed, [&](ModuleFile* module) {
            const std::string_view name = endOf(module->path, parts);
            const auto other = entries_.find(name);
            if (name != module->path && (takers[name] > 1 || (other != entries_.end() && other->second.isUsed)))
                return false;
            module->name = name;
            keyOfName_.emplace(name, module->path);
            return true;
        });
    }
}

std::string_view ModuleTable::keyOf(std::string_view name) const {
    const auto found = keyOfName_.find(name);
    return found == keyOfName_.end() ? name : found->second;
}

} // namespace capview
