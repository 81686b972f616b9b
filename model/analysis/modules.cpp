#include "model/analysis/modules.h"

#include "model/base/progress.h"
#include "model/profile/outermost_calls.h"
#include "model/text/names.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <set>

namespace capview {
namespace {

constexpr std::uint32_t kNoModule = ~0U;

void addTotals(const Slice& slice, const std::vector<std::uint32_t>& moduleOf, std::vector<ModuleCost>& modules) {
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    std::vector<OutermostCalls> outermost(modules.size());
    for (NodeId node = 1; node < tree.size(); stopIfCancelled(++node)) {
        const std::uint32_t module = moduleOf[tree.function[node]];
        if (module != kNoModule && outermost[module].admit(tree, node))
            addTo(modules[module].total, total[node]);
    }
    if (moduleOf[kProgramFunction] != kNoModule)
        addTo(modules[moduleOf[kProgramFunction]].total, slice.costs().self[kRoot]);
    if (!slice.isTreeEstimated())
        return;
    // An estimate may not contradict the file's own figures.
    for (const FunctionCost& row : slice.functions()) {
        ModuleCost& module = modules[moduleOf[row.function]];
        module.total = std::max({module.total, module.self, row.total});
    }
}

} // namespace

bool hasModules(const FunctionTable& names) {
    for (FunctionId function = 1; function < names.size(); ++function)
        if (!names.module(function).empty())
            return true;
    return false;
}

std::string_view moduleLabel(std::string_view module) {
    return module.empty() ? "(no module)" : module;
}

std::vector<ModuleCost> moduleCosts(const Slice& slice, Grouping grouping) {
    const FunctionTable& names = slice.names();
    std::set<std::string> scopes;
    return moduleCosts(slice, [&](FunctionId function) -> std::string_view {
        if (grouping != Grouping::Class)
            return grouping == Grouping::File ? names.file(function) : names.module(function);
        const std::string name = shorten(names.name(function), Shortening::NoTemplateArguments);
        const std::size_t end = name.rfind("::", name.find("::operator"));
        return *scopes.insert(name.substr(0, end == std::string::npos ? 0 : end)).first;
    });
}

std::vector<ModuleCost> moduleCosts(const Slice& slice, const std::function<std::string_view(FunctionId)>& moduleName) {
    const bool isFlat = slice.profile().shape == Shape::Flat;
    std::vector<ModuleCost> modules;
    std::vector<std::uint32_t> moduleOf(slice.names().size(), kNoModule);
    tsl::robin_map<std::string_view, std::uint32_t> places;
    for (const FunctionCost& row : slice.functions()) {
        const auto [place, isNew] = places.try_emplace(moduleName(row.function), modules.size());
        if (isNew)
            modules.push_back(
                {.name = std::string(place->first), .heaviest = row.function, .total = isFlat ? kUnknown : 0});
        ModuleCost& module = modules[moduleOf[row.function] = place->second];
        ++module.functions;
        addOrUnknown(module.calls, row.calls);
        addTo(module.self, row.self);
        if (row.self > slice.costOf(module.heaviest)->self)
            module.heaviest = row.function;
    }
    if (!isFlat)
        addTotals(slice, moduleOf, modules);
    std::ranges::stable_sort(modules, std::greater(), &ModuleCost::self);
    return modules;
}

} // namespace capview
