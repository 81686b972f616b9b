#pragma once

#include "model/query/slice.h"
#include "model/tables/table.h"

/// Further metrics, in columns beside a table's own.
namespace capview {

/// A metric, or one metric in percent of another.
struct Beside {
    std::string name; ///< `D1mr`, or `D1mr/Dr`.
    std::size_t metric = 0;
    std::optional<std::size_t> outOf;
};

/// Every metric, and then the ratios that the profile knows to make sense.
std::vector<Beside> besideChoices(const Profile& profile);
/// Those of the names that the profile has, in their order. Any two metrics make a ratio.
std::vector<Beside> besideNamed(const Profile& profile, std::span<const std::string> names);
/// The same without the slice's own metric, which has its columns already.
std::vector<Beside> besideNamed(const Slice& slice, std::span<const std::string> names);

/// The key of a figure's column, as `self:cpu`.
std::string keyBeside(std::string_view figure, const Beside& beside);
/// `costsIn` gives the column's cells under one metric.
Column besideColumn(ColumnLabel label, const Beside& beside, const Profile& profile,
                    const std::function<Cells<Cost>(std::size_t metric)>& costsIn);
/// For a menu or a tooltip; empty if the name says it all.
std::string meaningOf(const Beside& beside, const Profile& profile);

} // namespace capview
