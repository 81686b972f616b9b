#include "model/query/heaviest_scopes.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

bool namesAnyCode(const Profile& profile, const Section& section) {
    const auto isCode = [&](FunctionId function) { return !profile.functions.has(function, Trait::Synthetic); };
    for (NodeId node = 1; node < section.tree.size(); ++node)
        if (isCode(section.tree.function[node]))
            return true;
    return std::ranges::any_of(section.graph.function, isCode);
}

std::vector<std::size_t> heaviestSectionsOf(const Profile& profile, std::size_t metric, std::size_t most) {
    std::vector<std::pair<bool, Cost>> weights;
    weights.reserve(profile.sections.size());
    for (const Section& section : profile.sections)
        weights.emplace_back(profile.dumps[section.dump].isPeak, section.total(metric));
    std::vector<std::size_t> sections(weights.size());
    std::iota(sections.begin(), sections.end(), 0);
    std::erase_if(sections, [&](std::size_t index) { return !namesAnyCode(profile, profile.sections[index]); });
    std::ranges::stable_sort(sections, std::greater(), [&](std::size_t index) { return weights[index]; });
    sections.resize(std::min(sections.size(), most));
    std::ranges::sort(sections);
    return sections;
}

} // namespace

std::vector<Scope> heaviestScopesOf(const Profile& profile, std::size_t metric, std::size_t most) {
    const std::vector<std::size_t> sections = heaviestSectionsOf(profile, metric, most);
    std::vector<Scope> scopes;
    const auto add = [&](Scope scope) {
        if (!scope.sections.empty() && std::ranges::count(scopes, scope) == 0)
            scopes.push_back(std::move(scope));
    };
    if (profile.dumps.size() > 1)
        for (const std::size_t section : sections)
            add(dumpScope(profile, profile.sections[section].dump));
    for (const std::size_t section : sections)
        add(sectionScope(profile, section));
    return scopes;
}

} // namespace capview
