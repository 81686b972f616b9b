#include "model/tables/cost_tables.h"

#include "model/base/lazy.h"

#include <algorithm>

namespace capview {
namespace {

/// The figures of functions under another metric than their slice's, worked out when the first is asked for.
class OtherCosts {
public:
    OtherCosts(const Slice& slice, std::size_t metric) : slice_(slice), metric_(metric) {}

    FunctionCost of(FunctionId function) const {
        const Costs& costs = costs_.get([this] { return workedOut(); });
        // An estimated tree has one metric.
        return slice_.isListEstimated() ? FunctionCost{.marks = SelfUnknown | TotalUnknown}
                                        : costs.rows[costs.rowOf[function]];
    }

private:
    struct Costs {
        std::vector<FunctionCost> rows; ///< The last has no cost.
        std::vector<std::uint32_t> rowOf;
    };

    Costs workedOut() const {
        Costs costs{slice_.graph() ? functionCosts(*slice_.graph(), metric_)
                                   : functionCosts(slice_.treeParts(), slice_.names(), metric_)};
        costs.rowOf.assign(slice_.names().size(), costs.rows.size());
        for (std::uint32_t row = 0; row < costs.rows.size(); ++row)
            costs.rowOf[costs.rows[row].function] = row;
        costs.rows.emplace_back();
        return costs;
    }

    const Slice& slice_;
    std::size_t metric_;
    Lazy<Costs> costs_;
};

Cells<FunctionCost> costsUnder(const Table& table, const Slice& slice, std::size_t metric) {
    if (metric == slice.metricIndex())
        return [&slice, function = table.function](std::size_t row) { return *slice.costOf(function(row)); };
    return [costs = std::make_shared<OtherCosts>(slice, metric), function = table.function](std::size_t row) {
        return costs->of(function(row));
    };
}

void addSampleCounts(Table& table, const Metric& metric, const Cells<FunctionCost>& costs, unsigned sources) {
    for (const auto& [key, figure] : {std::pair{"samples", figureOf("self")}, {"total_samples", figureOf("total")}})
        if (figure->isFilledBy(sources))
            table.add(costColumn(
                {.key = key, .outlets = InJson},
                [costs, exact = figure->exact](std::size_t row) { return exact(costs(row)); }, metric));
}

/// Each stands after the same figure of the table's own metric.
void addBeside(Table& table, const Slice& slice, std::span<const Beside> beside) {
    std::map<std::size_t, Cells<FunctionCost>> costs;
    for (const Figure* figure : {figureOf("self"), figureOf("total")}) {
        const auto costsIn = [&](std::size_t metric) -> Cells<Cost> {
            return [figure, all = costs.try_emplace(metric, costsUnder(table, slice, metric)).first->second](
                       std::size_t row) { return figure->exact(all(row)); };
        };
        for (int last = table.indexOf(std::string(figure->key) + "_percent"); const Beside& other : beside)
            if (last >= 0)
                table.columns.insert(
                    table.columns.begin() + ++last,
                    besideColumn({keyBeside(figure->key, other), std::string(figure->heading) + " " + other.name,
                                  std::string(figure->meaning)},
                                 other, slice.profile(), costsIn));
    }
}

} // namespace

FunctionCost costsOf(const ModuleCost& module) {
    return {.function = module.heaviest, .calls = module.calls, .self = module.self, .total = module.total};
}

FunctionCost costsOf(const Edge& edge) {
    return {.function = edge.function, .marks = SelfUnknown, .calls = edge.calls, .total = edge.cost};
}

Table tableOfFunctions(const Slice& slice, std::size_t rows, const Cells<std::size_t>& row,
                       std::span<const Beside> beside) {
    const FunctionCost* all = slice.functions().data();
    Table table{"functions", rows, [=](std::size_t at) { return all[row(at)].function; },
                [=, &slice](std::size_t at) { return slice.share(all[row(at)].shownSelf()); }};
    const unsigned sources = sourcesIn(slice);
    addNames(table, slice);
    addFigures(table, slice, [=](std::size_t at) { return all[row(at)]; }, sources);
    const std::vector<Metric>& metrics = slice.profile().metrics;
    if (const std::optional<std::size_t> counts = slice.metric().sampleCounts)
        addSampleCounts(table, metrics[*counts], costsUnder(table, slice, *counts), sources);
    addBeside(table, slice, beside);
    return table;
}

Table tableOfNodes(const Slice& slice, std::size_t rows, const Cells<NodeId>& node) {
    const CallTree& tree = slice.tree();
    const auto costsIn = [&](std::size_t metric) {
        return [=, &tree](std::size_t row) { return costsOfNode(tree, metric, node(row)); };
    };
    Table table{"nodes", rows, [=, &tree](std::size_t row) { return tree.function[node(row)]; }};
    table.add(costColumn({"depth", "Depth"}, [=, &tree](std::size_t row) { return tree.depth[node(row)]; }));
    addNames(table, slice);
    addFigures(table, slice, costsIn(slice.metricIndex()), sourcesIn(slice) | FromTotals);
    if (const std::optional<std::size_t> counts = slice.metric().sampleCounts; counts && !slice.isTreeEstimated())
        addSampleCounts(table, slice.profile().metrics[*counts], costsIn(*counts), FromTotals);
    if (std::ranges::any_of(tree.marks, [](std::uint8_t marks) { return marks & Incomplete; }))
        table.add(valueColumn("incomplete",
                              [=, &tree](std::size_t row) { return Value::flag(tree.marks[node(row)] & Incomplete); }));
    return table;
}

Table tableOfModules(const Slice& slice, std::vector<ModuleCost> modules, Grouping grouping) {
    const auto all = std::make_shared<const std::vector<ModuleCost>>(std::move(modules));
    Table table{"modules", all->size(), [all](std::size_t row) { return (*all)[row].heaviest; },
                [all, &slice](std::size_t row) { return slice.share((*all)[row].self); }};
    const auto name = [all](std::size_t row) -> std::string_view { return (*all)[row].name; };
    table.add(grouping == Grouping::Module
                  ? moduleColumn(name)
                  : textColumn(grouping == Grouping::File ? ColumnLabel{"file", "File"} : ColumnLabel{"class", "Class"},
                               [name](std::size_t row) { return name(row).empty() ? "(none)" : name(row); }));
    table.add(costColumn({"functions", "Functions", "How many of its functions the list has."},
                         [all](std::size_t row) { return static_cast<Count>((*all)[row].functions); }));
    addFigures(
        table, slice, [all](std::size_t row) { return costsOf((*all)[row]); },
        sourcesIn(slice) & (FromCalls | FromTotals));
    return table;
}

Table tableOfEdges(const Slice& slice, std::vector<FunctionCost> edges) {
    const auto all = std::make_shared<const std::vector<FunctionCost>>(std::move(edges));
    Table table{"edges", all->size(), [all](std::size_t row) { return (*all)[row].function; },
                [all, &slice](std::size_t row) { return slice.share((*all)[row].shownTotal()); }};
    addNames(table, slice);
    addFigures(
        table, slice, [all](std::size_t row) { return (*all)[row]; }, (sourcesIn(slice) & FromCalls) | FromTotals);
    return table;
}

} // namespace capview
