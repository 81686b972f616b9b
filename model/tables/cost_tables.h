#pragma once

#include "model/analysis/callers.h"
#include "model/analysis/modules.h"
#include "model/tables/beside.h"
#include "model/tables/figures.h"

/// The tables of one slice, which must outlive them.
namespace capview {

/// `row` gives an index into `slice.functions()`. `beside` are further metrics, whose self and total costs get columns.
Table tableOfFunctions(const Slice& slice, std::size_t rows, const Cells<std::size_t>& row,
                       std::span<const Beside> beside = {});
Table tableOfNodes(const Slice& slice, std::size_t rows, const Cells<NodeId>& node);
Table tableOfModules(const Slice& slice, std::vector<ModuleCost> modules, Grouping grouping);
Table tableOfEdges(const Slice& slice, std::vector<FunctionCost> edges);

FunctionCost costsOf(const ModuleCost& module);
/// An edge has a total alone.
FunctionCost costsOf(const Edge& edge);

} // namespace capview
