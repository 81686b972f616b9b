#include "model/writers/exported_names.h"

#include "model/query/lookup.h"

#include <algorithm>
#include <map>
#include <set>

namespace capview {
namespace {

/// As much of each function's place as differs within the group, in brackets.
std::vector<std::string> placesOf(const FunctionTable& names, const std::vector<FunctionId>& group) {
    const auto kindsOf = [&](const auto& partOf) {
        std::set<decltype(partOf(kProgramFunction))> kinds;
        for (const FunctionId function : group)
            kinds.insert(partOf(function));
        return kinds.size();
    };
    const std::size_t files = kindsOf([&](FunctionId id) { return names.file(id); });
    const bool needsFolders = kindsOf([&](FunctionId id) { return fileNameOf(names, id); }) < files;
    const bool needsModule = kindsOf([&](FunctionId id) { return names.module(id); }) > 1;
    const bool needsLine = kindsOf([&](FunctionId id) { return names.position(id).line; }) > 1;
    std::vector<std::string> places;
    for (const FunctionId function : group) {
        std::string source(files == 1 && !needsLine ? ""
                           : needsFolders           ? names.file(function)
                                                    : fileNameOf(names, function));
        if (const std::uint32_t line = names.position(function).line; needsLine && line > 0)
            source += (source.empty() ? "line " : ":") + std::to_string(line);
        std::string place(needsModule ? names.module(function) : "");
        if (source != place)
            place.append(place.empty() || source.empty() ? "" : ", ").append(source);
        places.push_back(place.empty() ? place : " (" + place + ")");
    }
    return places;
}

} // namespace

ExportedNames::ExportedNames(const Slice& slice, const std::function<std::string(FunctionId)>& identityOf)
    : names_(slice.names()) {
    const std::hash<std::string> hashOf;
    IdMap<std::uint64_t, FunctionId> taken;
    std::map<FunctionId, std::vector<FunctionId>> groups;
    for (const FunctionCost& row : slice.functions())
        if (const auto [first, isNew] = taken.try_emplace(hashOf(identityOf(row.function)), row.function); !isNew)
            groups.try_emplace(first->second, 1, first->second).first->second.push_back(row.function);

    for (const auto& [first, group] : groups) {
        const std::string identity = identityOf(first);
        taken.erase(hashOf(identity));
        const std::vector<std::string> places = placesOf(names_, group);
        for (std::size_t index = 0; index < group.size(); ++index) {
            std::string ending = places[index];
            for (std::size_t number = index + 1; !taken.try_emplace(hashOf(identity + ending), first).second; ++number)
                ending = places[index] + " #" + std::to_string(number);
            longer_.emplace(group[index], std::string(names_.name(group[index])) + ending);
        }
    }
}

std::string_view ExportedNames::of(FunctionId function) const {
    const auto found = longer_.find(function);
    return found == longer_.end() ? names_.name(function) : found->second;
}

} // namespace capview
