#pragma once

#include "model/query/slice.h"

#include <functional>

namespace capview {

/// What a list may sum functions by. A class stands for any scope, such as a namespace.
enum class Grouping { Module, File, Class };

struct ModuleCost {
    std::string name;                  ///< Empty where the input names no module.
    FunctionId heaviest = kNoFunction; ///< Its function with the greatest self cost.
    std::size_t functions = 0;
    Count calls = 0; ///< Of its functions; `kUnknown` where the input has none.
    Cost self = 0;
    /// With callees, counting a call inside another once. An estimate if the tree is one; `kUnknown` for a flat
    /// profile.
    Cost total = 0;
};

/// Whether the input names any module.
bool hasModules(const FunctionTable& names);
/// A module's name as it is shown, even where there is none.
std::string_view moduleLabel(std::string_view module);

/// Greatest self cost first.
std::vector<ModuleCost> moduleCosts(const Slice& slice, Grouping grouping = Grouping::Module);
/// The same, with the functions in other modules than the table's.
std::vector<ModuleCost> moduleCosts(const Slice& slice, const std::function<std::string_view(FunctionId)>& moduleName);

} // namespace capview
