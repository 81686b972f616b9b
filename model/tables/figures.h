#pragma once

#include "model/query/slice.h"
#include "model/tables/table.h"

/// The figures that a function, a node, a module or an edge can have. A new column is a new entry in `figures()`.
namespace capview {

/// What a figure is made from.
enum FigureSource : unsigned {
    FromCalls = 1,
    FromTotals = 2,
    FromMeans = 4, ///< Rows whose calls are alike enough for a mean: those of functions and nodes.
    FromLengths = 8,
    FromSpreads = 16,
};
/// What the slice's input can fill.
unsigned sourcesIn(const Slice& slice);

struct Figure {
    std::string_view key, heading, meaning;
    unsigned sources = 0;
    unsigned outlets = Everywhere;
    /// One of these two is set.
    Cost (*exact)(const FunctionCost&) = nullptr;
    std::optional<double> (*mean)(const FunctionCost&) = nullptr;
    enum Unit { OfMetric, Number, Percent } unit = OfMetric;
    std::string_view sortName; ///< What `--sort` calls it, if it can be sorted by.

    bool isFilledBy(unsigned available) const { return (sources & available) == sources; }
    std::optional<double> of(const FunctionCost& row) const { return exact ? known(exact(row)) : mean(row); }
};

/// In the order of the columns.
std::span<const Figure> figures();
/// Null if there is none.
const Figure* figureOf(std::string_view key);

FunctionCost costsOfNode(const CallTree& tree, std::size_t metric, NodeId node);

/// For rows that are modules.
Column moduleColumn(const Cells<std::string_view>& module);
/// `module`, `name`, `file` and `line`, of the table's functions.
void addNames(Table& table, const Slice& slice);
/// A column for each figure that `sources` can fill. JSON has `calls` and `total` even where they are unknown.
void addFigures(Table& table, const Slice& slice, const Cells<FunctionCost>& costs, unsigned sources);

} // namespace capview
