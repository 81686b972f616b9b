#include "model/compare/runs.h"

#include "model/query/query.h"

#include <algorithm>

namespace capview {
namespace {

constexpr std::string_view kRepeatFact = "Repeat";

} // namespace

void markAsRepeat(Profile& profile, const std::string& recording, int number) {
    const std::string run = "run " + std::to_string(number);
    for (Dump& dump : profile.dumps) {
        dump.run = recording;
        std::erase_if(dump.facts, [](const auto& fact) { return fact.first == "Run"; });
        dump.facts.emplace_back(kRepeatFact, std::to_string(number));
        dump.title = dump.title.empty() ? run : run + ", " + dump.title;
        // A process of another run may get the same id.
        if (!dump.series.empty())
            dump.series += run;
    }
    for (Section& section : profile.sections)
        section.name += " (" + run + ")";
}

std::vector<SharedSlice> runsOf(const Slice& slice) {
    const Profile& profile = slice.profile();
    // A range of time cuts the runs unevenly.
    if (slice.filter().range || profile.shape != Shape::Tree)
        return {};
    std::map<std::pair<std::string_view, std::string_view>, Scope> scopes;
    for (const std::size_t section : slice.scope().sections) {
        const Dump& dump = profile.dumps[profile.sections[section].dump];
        const auto fact = std::ranges::find(dump.facts, kRepeatFact, &Facts::value_type::first);
        if (fact == dump.facts.end())
            return {};
        scopes[{dump.run, fact->second}].sections.push_back(section);
    }
    std::vector<SharedSlice> runs;
    if (scopes.size() > 1)
        for (const auto& [run, scope] : scopes)
            runs.push_back(replayed(slice, scope));
    return runs;
}

} // namespace capview
