#pragma once

#include "model/profile/graph_builder.h"

#include <map>

/// What the readers of printed reports share.
namespace capview {

/// The cost that a report gives for each module.
using ModuleCosts = std::map<std::string, Cost, std::less<>>;

/// Adds a "(not listed)" row for what each module's functions leave out, and one for what is then missing of `total`.
void addUnlisted(GraphBuilder& builder, FunctionTable& functions, std::size_t metric, const ModuleCosts& modules,
                 Cost total);

/// Keeps apart the functions that one report prints alike, such as static ones, as `name`, `name #2` and so on.
class DistinctFunctions {
public:
    explicit DistinctFunctions(FunctionTable& functions) : functions_(functions) {}

    FunctionId add(std::string_view module, std::string_view name, std::string_view file = {});

private:
    FunctionTable& functions_;
    std::map<FunctionId, int> uses_;
};

/// The line with one blank between its words, and none around them.
std::string withSingleBlanks(std::string_view line);

/// Whether the line is drawn with one character alone.
inline bool isRule(std::string_view line, char stroke = '-') {
    return line.size() >= 4 && line.find_first_not_of(stroke) == std::string_view::npos;
}

} // namespace capview
