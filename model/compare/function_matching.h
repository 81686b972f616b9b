#pragma once

#include "model/profile/function_table.h"

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace capview {

struct UsedFunctions {
    const FunctionTable& names;
    std::span<const FunctionId> functions;
    /// Shows each pair of caller and callee, at least once. It is asked only if there are namesakes.
    std::function<void(const std::function<void(FunctionId, FunctionId)>&)> forEachCall;
};

/// A module's later name, by its earlier one.
using Renames = std::map<std::string_view, std::string_view>;

/// For each side, the id in the common table of each function that the side uses.
struct CommonIds {
    std::vector<FunctionId> before, after;
    Renames renamedModules;
    /// The module that held a function before, by its later name, where that is not the one in the common table.
    std::map<FunctionId, std::string> formerModules;

    /// The same name, unless the module was renamed.
    std::string_view laterName(std::string_view module) const;
};

/// Puts the functions of both sides into `common`, once where they are the same. No two of one side become one.
CommonIds matchFunctions(const UsedFunctions& before, const UsedFunctions& after, FunctionTable& common);

} // namespace capview
