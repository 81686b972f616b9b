#pragma once

#include "model/query/slice.h"

namespace capview {

/// The function's node with the greatest total; `kNoNode` if the tree has none.
NodeId heaviestNode(const Slice& slice, FunctionId function);

/// Whether a format only books cost under this name, as with `(not listed)` or `(idle)`, and no such code ran.
bool isBookkeeping(const Slice& slice, FunctionId function);

/// Those of `functions` that a user means by `name`: the whole name or, failing that, one without its arguments,
/// template arguments or leading scopes. `qualifiedName` tells apart functions that share a whole name.
std::vector<FunctionId> functionsNamed(const FunctionTable& names, std::span<const FunctionId> functions,
                                       std::string_view name);
/// `module:name (file:line:column)`, without the parts that are not known.
std::string qualifiedName(const FunctionTable& names, FunctionId function);
/// For a place that shows no modules: its name, and its module too if every module can have one of that name.
std::string labelOf(const Slice& slice, FunctionId function);

/// Its source file without the folder.
std::string_view fileNameOf(const FunctionTable& names, FunctionId function);

/// The functions in the slice's list.
std::vector<FunctionId> functionsOf(const Slice& slice);

} // namespace capview
