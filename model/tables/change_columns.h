#pragma once

#include "model/compare/noise.h"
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
    /// Judges a row's self cost or total.
    std::function<Verdict(std::size_t row, Part)> judge;

    /// It has no margin for a figure that is not a cost.
    Verdict verdictOn(std::size_t row, const Figure& figure) const;

    /// For the figure `self` these are `old_self`, `new_self`, `self_change`, `self_growth` and, if any noise is
    /// known, `self_noise`.
    void add(Table& table, const Figure& figure, unsigned outlets) const;
};

} // namespace capview
