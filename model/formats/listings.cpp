#include "model/formats/listings.h"

#include "model/io/scan.h"

namespace capview {

void addUnlisted(GraphBuilder& builder, FunctionTable& functions, std::size_t metric, const ModuleCosts& modules,
                 Cost total) {
    const CallGraph& rows = builder.rows();
    std::map<std::string_view, Cost> listed;
    Cost all = 0;
    for (GraphRow row = 0; row < rows.size(); ++row) {
        addTo(listed[functions.module(rows.function[row])], rows.costs[metric].self[row]);
        addTo(all, rows.costs[metric].self[row]);
    }
    const auto addRest = [&](std::string_view module, Cost whole, Cost part) {
        if (whole <= part)
            return;
        addTo(whole, -part);
        builder.addSelf(builder.row(functions.intern(module, kNotListedName)), metric, whole);
        addTo(all, whole);
    };
    for (const auto& [module, cost] : modules)
        addRest(module, cost, listed[module]);
    addRest({}, total, all);
}

FunctionId DistinctFunctions::add(std::string_view module, std::string_view name, std::string_view file) {
    const FunctionId first = functions_.intern(module, name, file);
    const int use = ++uses_[first];
    return use == 1 ? first : functions_.intern(module, std::string(name) + " #" + std::to_string(use), file);
}

std::string withSingleBlanks(std::string_view line) {
    std::string text;
    for (std::string_view word; !(word = takeWord(line)).empty();)
        text.append(text.empty() ? "" : " ").append(word);
    return text;
}

} // namespace capview
