#include "model/query/lookup.h"

#include "model/io/scan.h"
#include "model/query/graph_trees.h"
#include "model/text/names.h"

#include <algorithm>

namespace capview {

NodeId heaviestNode(const Slice& slice, FunctionId function) {
    return function == kNoFunction ? kNoNode : slice.nodesOf(function).heaviest;
}

bool isBookkeeping(const Slice& slice, FunctionId function) {
    return slice.names().has(function, Trait::Synthetic) || slice.names().has(function, Trait::Idle);
}

std::string qualifiedName(const FunctionTable& names, FunctionId function) {
    const std::string module(names.module(function));
    std::string file(names.file(function));
    if (const auto [line, column] = names.position(function); line > 0 || column > 0)
        file += ":" + std::to_string(line) + (column > 0 ? ":" + std::to_string(column) : "");
    return (module.empty() ? "" : module + ":").append(names.name(function)) + (file.empty() ? "" : " (" + file + ")");
}

std::string labelOf(const Slice& slice, FunctionId function) {
    const std::string_view name = slice.nameOfFunction(function), module = slice.names().module(function);
    const bool isPlaceholder = name == kUnknownName || name == kNotListedName;
    return isPlaceholder && !module.empty() ? std::string(name).append(" in ").append(module) : std::string(name);
}

std::string_view fileNameOf(const FunctionTable& names, FunctionId function) {
    return lastPathPart(names.file(function));
}

std::vector<FunctionId> functionsNamed(const FunctionTable& names, std::span<const FunctionId> functions,
                                       std::string_view name) {
    names.demangleAll();
    std::vector<FunctionId> found;
    const auto anyFits = [&](const auto& fits) {
        std::ranges::copy_if(functions, std::back_inserter(found), fits);
        return !found.empty();
    };
    // A module has folders in its name only if the profile has another of its name, which a script cannot know.
    const auto isSaid = [&](FunctionId id, std::string_view withModule) {
        const std::string_view module = names.module(id);
        return withModule == name || withModule.substr(module.size() - lastPathPart(module).size()) == name;
    };
    if (anyFits([&](FunctionId id) { return names.name(id) == name || names.linkerName(id) == name; }) ||
        anyFits([&](FunctionId id) { return isSaid(id, qualifiedName(names, id)); }) || anyFits([&](FunctionId id) {
            return names.position(id) != Position() && name.ends_with(')') &&
                   qualifiedName(names, id).starts_with(std::string(name.substr(0, name.size() - 1)) + ":");
        }))
        return found;
    // Shortening is slow, and keeps the last word of what the user typed as it is.
    const std::string_view lastWord = name.substr(name.find_last_of(":( ") + 1);
    const auto shortened = [&](FunctionId id, int step) {
        return contains(names.name(id), lastWord) ? shorten(names.name(id), static_cast<Shortening>(step)) : "";
    };
    constexpr int kLastStep = static_cast<int>(Shortening::NoScopes);
    for (int step = 0; step <= kLastStep && found.empty(); ++step)
        anyFits([&](FunctionId id) {
            const std::string form = shortened(id, step);
            return !form.empty() &&
                   (form == name || isSaid(id, std::string(names.module(id)).append(":").append(form)));
        });
    // Go, Java, Python and PHP put other marks than `::` after a scope.
    if (found.empty())
        anyFits([&](FunctionId id) {
            const std::string form = shortened(id, static_cast<int>(Shortening::NoTemplateArguments));
            return form.size() > name.size() && form.ends_with(name) &&
                   contains(".:/>`", form.substr(form.size() - name.size() - 1, 1));
        });
    return found;
}

std::vector<FunctionId> functionsOf(const Slice& slice) {
    std::vector<FunctionId> functions(slice.functions().size());
    std::ranges::transform(slice.functions(), functions.begin(), &FunctionCost::function);
    return functions;
}

} // namespace capview
