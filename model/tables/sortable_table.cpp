#include "model/tables/sortable_table.h"

#include "model/analysis/row_order.h"
#include "model/base/parallel.h"
#include "model/text/caseless.h"
#include "model/text/names.h"

#include <algorithm>
#include <cmath>

namespace capview {

SortableTable::SortableTable(Table table, std::string_view firstSort, std::shared_ptr<const void> owner)
    : Table(std::move(table)), firstSortColumn_(indexOf(firstSort)), owner_(std::move(owner)),
      memories_(columns.size()) {}

const std::vector<std::uint32_t>& SortableTable::order(std::size_t column) const {
    return memories_.at(column).order.get([&] {
        // Never cancelled, since the job that takes over mostly wants the same order.
        const WorkingFor nobody(nullptr);
        const Column& cells = columns[column];
        // The return type is the first thing to go from a name on screen.
        return cells.figure ? orderByValue(rows, cells.figure)
                            : orderByText(rows, [&](std::size_t row) { return withoutReturnType(cells.name(row)); });
    });
}

const std::array<std::size_t, 2>& SortableTable::extremes(std::size_t column) const {
    return memories_.at(column).extremes.get([&] {
        std::pair<double, std::size_t> least{INFINITY, 0}, most{-INFINITY, 0};
        for (std::size_t row = 0; columns[column].figure && row < rows; ++row) {
            if (const std::optional<double> value = columns[column].figure(row)) {
                least = std::min(least, {*value, row});
                most = std::max(most, {*value, row});
            }
        }
        return std::array{least.second, most.second};
    });
}

void SortableTable::prepare() const {
    for (std::size_t column = 0; column < columns.size(); ++column) {
        stopIfCancelled();
        extremes(column);
    }
    if (firstSortColumn_ >= 0)
        order(firstSortColumn_);
}

std::vector<char> SortableTable::matching(const QString& text) const {
    const CaselessPattern pattern(text);
    return flagged(rows, [&](std::size_t row) {
        return std::ranges::any_of(columns,
                                   [&](const Column& column) { return column.name && pattern.isIn(column.name(row)); });
    });
}

} // namespace capview
