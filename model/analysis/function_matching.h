#pragma once

#include "model/analysis/slice.h"

namespace capview {

/// For each side, the id in the common table of each function that the side uses.
struct CommonIds {
    std::vector<FunctionId> before, after;
    /// The module that held a function before, by its later name, where that is not the one in the common table.
    std::map<FunctionId, std::string> formerModules;
};

/// Puts the functions of both slices into `common`, once where they are the same. No two of one side become one.
CommonIds matchFunctions(const Slice& before, const Slice& after, FunctionTable& common);

} // namespace capview
