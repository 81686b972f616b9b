#include "model/formats/cap/cap_cut_modules.h"

#include <algorithm>
#include <set>

namespace capview::cap {

void restoreCutModules(Profile& profile, const std::vector<CutRow>& rows) {
    std::set<std::string_view> modules;
    const std::size_t dump = profile.sections.back().dump;
    for (auto section = profile.sections.rbegin(); section != profile.sections.rend() && section->dump == dump;
         ++section)
        for (const FunctionId function : section->tree.function)
            if (function != kNoFunction && !profile.functions.module(function).empty())
                modules.insert(profile.functions.module(function));
    for (const CutRow& row : rows) {
        const auto fits = [&](std::string_view module) { return module.substr(1) == row.module; };
        const bool restore = !modules.contains(row.module) && std::ranges::count_if(modules, fits) == 1;
        const std::string_view module = restore ? *std::ranges::find_if(modules, fits) : std::string_view(row.module);
        profile.sections[row.section].tree.function[row.node] = profile.functions.intern(module, row.name);
    }
}

} // namespace capview::cap
