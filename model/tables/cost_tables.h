#pragma once

#include "model/analysis/callers.h"
#include "model/analysis/modules.h"
#include "model/tables/figures.h"

/// The tables of one slice, which must outlive them.
namespace capview {

/// The key of a figure's column under a further metric, as `self:cpu`.
std::string keyBeside(std::string_view figure, const Metric& metric);

/// `row` gives an index into `slice.functions()`. `beside` are further metrics, whose self and total costs get columns.
Table tableOfFunctions(const Slice& slice, std::size_t rows, const Cells<std::size_t>& row,
                       std::span<const std::size_t> beside = {});
Table tableOfNodes(const Slice& slice, std::size_t rows, const Cells<NodeId>& node);
Table tableOfModules(const Slice& slice, std::vector<ModuleCost> modules);
Table tableOfEdges(const Slice& slice, std::vector<FunctionCost> edges);

FunctionCost costsOf(const ModuleCost& module);
/// An edge has a total alone.
FunctionCost costsOf(const Edge& edge);

} // namespace capview
