#pragma once

#include "model/compare/function_matching.h"

namespace capview {

/// Pairs functions that differ only in their template arguments, the most alike first. Each pair is before and after.
std::vector<std::pair<FunctionId, FunctionId>> pairInstantiations(const UsedFunctions& before,
                                                                  const UsedFunctions& after);

} // namespace capview
