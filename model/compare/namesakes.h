#pragma once

#include "model/compare/function_matching.h"

namespace capview {

/// Functions that are told apart by a line, as `(anonymous):7:2`, or by a number, as `init #2`. Both change from one
/// run to the next, so two that look the same need not be.
struct Namesakes {
    std::vector<std::pair<FunctionId, FunctionId>> pairs; ///< Before and after.
    /// For each side, by function: whether it has namesakes on the other. If it is in no pair, it is none of them.
    std::vector<bool> isSettledBefore, isSettledAfter;
};

/// Pairs them by their callers and callees, and by how the functions around them have moved.
Namesakes pairNamesakes(const UsedFunctions& before, const UsedFunctions& after);

} // namespace capview
