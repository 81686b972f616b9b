#pragma once

#include "model/profile/call_tree.h"

namespace capview {

/// A file's own figures for each function, and for each pair of caller and callee. A flat profile has no arcs.
struct CallGraph {
    std::vector<FunctionId> function; ///< One row per function.
    std::vector<CostColumns> costs;   ///< One per metric, by row. Totals count recursion once.
    std::vector<Count> calls;         ///< Empty if the input has none; single entries may be `kUnknown`.

    struct Arcs {
        std::vector<std::uint32_t> caller, callee; ///< Rows.
        std::vector<Count> calls;                  ///< `kUnknown` where the input does not say.
        std::vector<std::vector<Cost>> costs;      ///< One per metric: the callee's total when called from there.
    } arcs;
};

} // namespace capview
