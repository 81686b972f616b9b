#include "model/query/scope.h"

#include <algorithm>
#include <set>

namespace capview {
namespace {

/// The sections of the wanted dumps, with nothing in them twice.
template <typename Wanted>
Scope scopeOfDumps(const Profile& profile, Wanted wanted) {
    std::vector<bool> included(profile.dumps.size());
    std::set<std::pair<std::string_view, std::string_view>> takenSeries;
    for (const bool isPeak : {true, false})
        for (std::size_t index = profile.dumps.size(); index-- > 0;)
            if (const Dump& dump = profile.dumps[index]; dump.isPeak == isPeak && wanted(index))
                included[index] = dump.series.empty() || takenSeries.emplace(dump.run, dump.series).second;
    std::vector<bool> summarised(profile.dumps.size());
    for (const Section& section : profile.sections)
        if (section.isSummary)
            summarised[section.dump] = true;
    Scope scope;
    for (std::size_t index = 0; index < profile.sections.size(); ++index) {
        const Section& section = profile.sections[index];
        if (included[section.dump] && section.isSummary == summarised[section.dump])
            scope.sections.push_back(index);
    }
    if (scope.sections.empty())
        return {"No threads", {}};
    if (!scope.isMerged())
        return sectionScope(profile, scope.sections.front());
    const std::size_t dump = profile.sections[scope.sections.front()].dump;
    const bool oneDump = dump == profile.sections[scope.sections.back()].dump;
    scope.name = oneDump ? profile.dumps[dump].program + " All " + profile.sectionKind : "All dumps";
    if (oneDump && profile.dumps.size() > 1)
        scope.name += " <" + std::to_string(dump + 1) + ">";
    return scope;
}

} // namespace

Scope sectionScope(const Profile& profile, std::size_t section) {
    return {profile.sections[section].name, {section}};
}

Scope dumpScope(const Profile& profile, std::size_t dump) {
    return scopeOfDumps(profile, [&](std::size_t index) { return index == dump; });
}

Scope wholeScope(const Profile& profile) {
    return scopeOfDumps(profile, [](std::size_t) { return true; });
}

Scope lastRunScope(const Profile& profile) {
    const std::size_t last = profile.sections.back().dump;
    const std::string& run = profile.dumps[last].run;
    return scopeOfDumps(
        profile, [&](std::size_t index) { return index == last || (!run.empty() && profile.dumps[index].run == run); });
}

Scope openingScope(const Profile& profile) {
    const Scope run = lastRunScope(profile);
    std::size_t heaviest = profile.sections.size() - 1;
    Cost most = 0;
    const auto consider = [&](std::size_t index) {
        const Cost total = profile.sections[index].total(profile.defaultMetric);
        if (total >= most && total > 0) {
            most = total;
            heaviest = index;
        }
    };
    std::for_each(run.sections.rbegin(), run.sections.rend(), consider);
    for (std::size_t index = profile.sections.size(); index-- > 0 && most == 0;)
        consider(index);
    return sectionScope(profile, heaviest);
}

Cost totalOf(const Profile& profile, const Scope& scope, std::size_t metric) {
    Cost total = 0;
    for (const std::size_t section : scope.sections)
        addTo(total, profile.sections[section].total(metric));
    return total;
}

} // namespace capview
