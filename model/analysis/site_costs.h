#pragma once

#include "model/profile/graph_sites.h"
#include "model/query/slice.h"

namespace capview {

/// The function, and the others that stand for further lines of it, as in stacks whose names end in a line.
std::vector<FunctionId> linesOfSameFunction(const Slice& slice, FunctionId function);

/// The costs at a function's lines or instructions. Those of a tree follow the slice's whole query, and count recursion
/// once; a graph's follow its sections alone. An instruction's self cost includes the code that was inlined there.
FunctionSites sitesIn(const Slice& slice, FunctionId function, SiteDetail detail, Progress& progress);

/// A sentence if the costs of `sitesIn` are of more than the slice; otherwise empty.
std::string_view sitesCaveat(const Slice& slice, FunctionId function);
/// What those costs are shares of.
Cost shareBaseOfSites(const Slice& slice, FunctionId function);

/// Adds a cost for each metric. `sums` may still be empty.
void addCosts(std::vector<Cost>& sums, std::span<const Cost> costs);

} // namespace capview
