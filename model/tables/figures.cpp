#include "model/tables/figures.h"

#include "model/analysis/modules.h"

#include <algorithm>

namespace capview {
namespace {

using Row = const FunctionCost&;

constexpr auto kSelf = [](Row row) { return row.shownSelf(); };
constexpr auto kTotal = [](Row row) { return row.shownTotal(); };
constexpr auto kSelfPerCall = [](Row row) { return row.selfPerCall(); };
constexpr auto kTotalPerCall = [](Row row) { return row.totalPerCall(); };
constexpr unsigned kPerCall = FromCalls | FromMeans;

constexpr Figure kFigures[] = {
    {.key = "calls",
     .heading = "Calls",
     .meaning = "How often it was called, from anywhere.",
     .sources = FromCalls,
     .exact = [](Row row) { return row.calls; },
     .unit = Figure::Number,
     .sortName = "calls"},
    {.key = "self",
     .heading = "Self",
     .meaning = "The cost of the function alone, without its callees.",
     .exact = kSelf,
     .sortName = "self"},
    {.key = "self_percent",
     .heading = "Self %",
     .meaning = "The function alone, as a share of the program or the focus.",
     .outlets = InWindow | InCsv,
     .exact = kSelf,
     .unit = Figure::Percent},
    {.key = "self_per_call",
     .heading = "Self/call",
     .meaning = "The mean cost of one call, without callees.",
     .sources = kPerCall,
     .outlets = InWindow,
     .mean = kSelfPerCall,
     .sortName = "per-call"},
    {.key = "self_per_call_percent",
     .heading = "Self/call %",
     .meaning = "One call without callees, as a share of the program or the focus.",
     .sources = kPerCall,
     .outlets = InWindow,
     .mean = kSelfPerCall,
     .unit = Figure::Percent},
    {.key = "total",
     .heading = "Total",
     .meaning = "The cost of the function and its callees. Recursion counts once.",
     .sources = FromTotals,
     .exact = kTotal,
     .sortName = "total"},
    {.key = "total_percent",
     .heading = "Total %",
     .meaning = "The function and its callees, as a share of the program or the focus.",
     .sources = FromTotals,
     .outlets = InWindow | InCsv,
     .exact = kTotal,
     .unit = Figure::Percent},
    {.key = "total_per_call",
     .heading = "Total/call",
     .meaning = "The mean length of one call, with callees.",
     .sources = FromTotals | kPerCall,
     .outlets = InWindow,
     .mean = kTotalPerCall},
    {.key = "total_per_call_percent",
     .heading = "Total/call %",
     .meaning = "One call with callees, as a share of the program or the focus.",
     .sources = FromTotals | kPerCall,
     .outlets = InWindow,
     .mean = kTotalPerCall,
     .unit = Figure::Percent},
    {.key = "first",
     .heading = "First",
     .meaning = "The length of the first call, with callees.",
     .sources = FromLengths,
     .exact = [](Row row) { return row.lengths.first; }},
    {.key = "shortest",
     .heading = "Shortest",
     .meaning = "The length of the shortest call, with callees.",
     .sources = FromLengths,
     .exact = [](Row row) { return row.lengths.shortest; }},
    {.key = "longest",
     .heading = "Longest",
     .meaning = "The length of the longest call, with callees.",
     .sources = FromLengths,
     .exact = [](Row row) { return row.lengths.longest; },
     .sortName = "longest"},
    {.key = "p50",
     .heading = "p50",
     .meaning = "Half of the calls took no longer than this, with callees.",
     .sources = FromSpreads,
     .exact = [](Row row) { return row.p50; }},
    {.key = "p99",
     .heading = "p99",
     .meaning = "99 of 100 calls took no longer than this, with callees.",
     .sources = FromSpreads,
     .exact = [](Row row) { return row.p99; },
     .sortName = "p99"},
};

Column columnOf(const Figure& figure, const Slice& slice, const Cells<FunctionCost>& costs) {
    ColumnLabel label{std::string(figure.key), std::string(figure.heading), std::string(figure.meaning),
                      figure.outlets};
    const auto value = [&figure, costs](std::size_t row) { return figure.of(costs(row)); };
    if (figure.unit == Figure::Percent)
        return shareColumn(std::move(label), value, slice.shareBase());
    if (figure.mean)
        return meanColumn(std::move(label), value, slice.metric());
    Column column = costColumn(
        std::move(label), [&figure, costs](std::size_t row) { return figure.exact(costs(row)); },
        figure.unit == Figure::Number ? Metric() : slice.metric());
    column.figure = value;
    return column;
}

Column unknownInJson(std::string_view key) {
    return valueColumn(std::string(key), [](std::size_t) { return Value(); }, InJson);
}

} // namespace

unsigned sourcesIn(const Slice& slice) {
    const auto when = [](bool isThere, unsigned source) { return isThere ? source : 0; };
    return FromMeans | when(slice.hasCalls(), FromCalls) | when(slice.profile().shape != Shape::Flat, FromTotals) |
           when(slice.hasCallLengths(), FromLengths) | when(slice.hasSpreads(), FromSpreads);
}

std::span<const Figure> figures() {
    return kFigures;
}

const Figure* figureOf(std::string_view key) {
    const auto* found = std::ranges::find(kFigures, key, &Figure::key);
    return found == std::end(kFigures) ? nullptr : found;
}

FunctionCost costsOfNode(const CallTree& tree, std::size_t metric, NodeId node) {
    const CostColumns& costs = tree.costs[metric];
    FunctionCost row{.function = tree.function[node],
                     .marks = tree.marks[node],
                     .calls = tree.shownCalls(node),
                     .self = costs.self[node],
                     .total = costs.total[node],
                     .everyLevel = static_cast<double>(costs.total[node]),
                     .lengths = tree.lengths.empty() ? CallLengths() : tree.lengths[node]};
    if (!tree.spreads.empty())
        row.setPercentiles(tree.spreads[node]);
    return row;
}

Column moduleColumn(const Cells<std::string_view>& module) {
    Column column = textColumn({"module", "Module", "A program or a library."},
                               [module](std::size_t row) { return moduleLabel(module(row)); });
    column.value = [module](std::size_t row) { return Value::of(module(row)); };
    return column;
}

void addNames(Table& table, const Slice& slice) {
    const FunctionTable& names = slice.names();
    const Cells<FunctionId> function = table.function;
    table.add(hasModules(names)
                  ? textColumn({"module", "Module", "The program or library that holds the function."},
                               [&names, function](std::size_t row) { return names.module(function(row)); })
                  : unknownInJson("module"));
    table.add(textColumn({"name", "Function", "The function's readable name."},
                         [&slice, function](std::size_t row) { return slice.nameOfFunction(function(row)); }));
    if (names.hasFiles())
        table.add(
            valueColumn("file", [&names, function](std::size_t row) { return Value::of(names.file(function(row))); }));
    if (names.hasLines())
        table.add(valueColumn(
            "line",
            [&names, function](std::size_t row) {
                const Count line = names.position(function(row)).line;
                return Value::of(line > 0 ? line : kUnknown);
            },
            InJson));
}

void addFigures(Table& table, const Slice& slice, const Cells<FunctionCost>& costs, unsigned sources) {
    for (const Figure& figure : kFigures) {
        if (figure.isFilledBy(sources))
            table.add(columnOf(figure, slice, costs));
        else if (figure.key == "calls" || figure.key == "total")
            table.add(unknownInJson(figure.key));
    }
}

} // namespace capview
