#pragma once

#include "model/tables/change_columns.h"
#include "model/tables/reports/parts.h"

namespace capview::reports {

/// A function, a node, a module or an edge, on both sides.
struct Change {
    FunctionId function = kNoFunction;
    SideCosts before, after;
    TreeRow place{kNoNode};
    Relation relation = Relation::Function;

    Cost size(const Figure& figure) const { return sizeOfChange(changeIn(figure, before, after)); }
    /// For a row of modules, whose function is one of the later side's if that has any.
    std::string_view moduleIn(const Comparison& comparison) const {
        return after ? comparison.after->names().module(function) : comparison.moduleBefore(function);
    }
};
using Changes = std::vector<Change>;

struct ChangeList {
    Changes rows;
    std::size_t unlisted = 0;
};

/// The rows of a view, with the biggest change in `figure` first unless the choice sorts otherwise.
ChangeList changesOf(const Comparison& comparison, DiffView view, const RowChoice& choice, const Figure& figure);

} // namespace capview::reports
