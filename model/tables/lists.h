#pragma once

#include "model/analysis/callers.h"
#include "model/analysis/modules.h"
#include "model/compare/comparison.h"
#include "model/tables/beside.h"
#include "model/tables/sortable_table.h"

/// The tables as the window lists them.
namespace capview {

/// `beside` are further metrics to show.
SharedTable functionList(const SharedSlice& slice, std::span<const Beside> beside = {});
SharedTable moduleList(const SharedSlice& slice, Grouping grouping = Grouping::Module);
/// Its change columns have the keys of their figures, so that a sort carries over from the other lists.
SharedTable changeList(const std::shared_ptr<const Comparison>& comparison);
SharedTable edgeList(const SharedSlice& slice, const std::vector<Edge>& edges, std::string heading);
/// Every edge of either side, with after less before as its calls and its cost.
std::vector<Edge> edgeChanges(const std::vector<Edge>& before, std::vector<Edge> after);
/// For the edges that `edgeChanges` gives.
SharedTable edgeChangeList(const std::shared_ptr<const Comparison>& comparison, const std::vector<Edge>& changes,
                           std::string heading);

} // namespace capview
