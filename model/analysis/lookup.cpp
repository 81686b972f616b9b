#include "model/analysis/lookup.h"

#include "model/names.h"

#include <algorithm>

namespace capview {

NodeId heaviestNode(const Slice& slice, FunctionId function) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    NodeId heaviest = kNoNode;
    for (NodeId node = kRoot; node < tree.size(); ++node)
        if (tree.function[node] == function && (heaviest == kNoNode || total[node] > total[heaviest]))
            heaviest = node;
    return heaviest;
}

std::string qualifiedName(const FunctionTable& names, FunctionId function) {
    const std::string module(names.module(function)), file(names.file(function));
    return (module.empty() ? "" : module + ":").append(names.name(function)) + (file.empty() ? "" : " (" + file + ")");
}

std::vector<FunctionId> functionsNamed(const FunctionTable& names, std::span<const FunctionId> functions,
                                       std::string_view name) {
    names.demangleAll();
    std::vector<FunctionId> found;
    const auto anyFits = [&](const auto& fits) {
        std::ranges::copy_if(functions, std::back_inserter(found), fits);
        return !found.empty();
    };
    if (anyFits([&](FunctionId id) { return names.name(id) == name || names.linkerName(id) == name; }) ||
        anyFits([&](FunctionId id) { return qualifiedName(names, id) == name; }))
        return found;
    // Shortening is slow, and keeps the last word of what the user typed as it is.
    const std::string_view lastWord = name.substr(name.find_last_of(":( ") + 1);
    for (int step = 1; step <= static_cast<int>(Shortening::NoScopes) && found.empty(); ++step)
        anyFits([&](FunctionId id) {
            return names.name(id).find(lastWord) != std::string_view::npos &&
                   shorten(names.name(id), static_cast<Shortening>(step)) == name;
        });
    return found;
}

std::vector<FunctionId> functionsOf(const Slice& slice) {
    std::vector<FunctionId> functions(slice.functions().size());
    std::ranges::transform(slice.functions(), functions.begin(), &FunctionCost::function);
    return functions;
}

} // namespace capview
