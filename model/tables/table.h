#pragma once

#include "model/base/metric.h"
#include "model/profile/function_table.h"
#include "model/tables/value.h"

#include <functional>

/// The one description of a table, from which the window's lists, text, JSON and CSV are all made.
namespace capview {

/// Where a column appears. A report in text names the few columns that it has room for.
enum Outlet : unsigned {
    InWindow = 1,
    InJson = 2,
    InCsv = 4,
    ForPrograms = InJson | InCsv,
    Everywhere = InWindow | ForPrograms,
};

struct ColumnLabel {
    std::string key; ///< Names the column in JSON, in CSV and in the code.
    std::string heading, meaning;
    unsigned outlets = Everywhere;
};

/// Cells are worked out only when they are shown or written.
template <typename Cell>
using Cells = std::function<Cell(std::size_t row)>;

struct Column : ColumnLabel {
    Cells<std::string> text; ///< For people.
    Cells<Value> value;      ///< For programs.
    /// What a column of numbers sorts by, none being unknown; null for a column of text.
    Cells<std::optional<double>> figure;
    /// What a column of text sorts and filters by, without a copy.
    Cells<std::string_view> name;
};

Column textColumn(ColumnLabel label, const Cells<std::string_view>& name);
/// Counts take the empty metric.
Column costColumn(ColumnLabel label, const Cells<Cost>& cost, const Metric& metric = {});
/// It has a sign, and sorts by size, whether up or down.
Column changeColumn(ColumnLabel label, const Cells<Cost>& change, const Metric& metric = {});
Column meanColumn(ColumnLabel label, const Cells<std::optional<double>>& mean, const Metric& metric);
Column shareColumn(ColumnLabel label, const Cells<std::optional<double>>& part, Cost whole);
/// A column that only programs see.
Column valueColumn(std::string key, const Cells<Value>& value, unsigned outlets = ForPrograms);

/// None for `kUnknown`.
inline std::optional<double> known(Cost cost) {
    return cost == kUnknown ? std::nullopt : std::optional<double>(cost);
}

struct Table {
    std::string key; ///< Of its array in JSON.
    std::size_t rows = 0;
    Cells<FunctionId> function; ///< That a row stands for, or leads to.
    Cells<Share> share;         ///< Gives a row its colour.
    std::vector<Column> columns;

    void add(Column column) { columns.push_back(std::move(column)); }
    /// -1 if there is none.
    int indexOf(std::string_view columnKey) const;
    /// Gives a column other words, if the table has it.
    void reword(std::string_view columnKey, std::string heading, std::string meaning = {});
    /// These columns in this order, without those that people have no use for here.
    std::vector<Column> pick(const std::vector<std::string>& keys) const;
    std::vector<Column> columnsIn(Outlet outlet) const;
};

} // namespace capview
