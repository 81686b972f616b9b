#pragma once

#include "model/compare/comparison.h"
#include "model/tables/figures.h"

namespace capview {

/// A row's figures on one side of a comparison; none where that side lacks the row.
using SideCosts = std::optional<FunctionCost>;

/// After less before, where a side without the row has nothing. `kUnknown` if either is.
Cost changeIn(const Figure& figure, const SideCosts& before, const SideCosts& after);

/// The columns of a comparison, for rows of any kind.
struct ChangeColumns {
    const Comparison& comparison;
    Cells<SideCosts> before, after;

    /// For the figure `self` these are `old_self`, `new_self`, `self_change` and `self_growth`.
    void add(Table& table, const Figure& figure, unsigned outlets) const;
};

} // namespace capview
