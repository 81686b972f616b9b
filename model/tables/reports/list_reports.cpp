// The reports that have a row for each function, module, edge or finding.

#include "model/analysis/row_order.h"
#include "model/findings/findings.h"
#include "model/tables/reports/parts.h"
#include "model/text/caseless.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

namespace {

std::vector<std::uint32_t> sortedFunctions(const Slice& slice, const RowChoice& choice) {
    const std::vector<FunctionCost>& rows = slice.functions();
    // Only where no row is passed over are the first rows all that is listed.
    const std::size_t wanted = choice.function == kNoFunction && choice.minPercent <= 0 ? choice.top : rows.size();
    if (const Figure* figure = figureOf(choice.sortOr("self")))
        return orderByValue(rows.size(), [&](std::size_t row) { return figure->of(rows[row]); }, wanted);
    slice.names().demangleAll();
    return orderByText(rows.size(), [&](std::size_t row) { return slice.names().name(rows[row].function); });
}

} // namespace

Report functionsReport(const Slice& slice, const RowChoice& choice) {
    const auto rows = std::make_shared<std::vector<std::uint32_t>>(sortedFunctions(slice, choice));
    const std::vector<FunctionCost>& all = slice.functions();
    if (choice.function != kNoFunction)
        std::erase_if(*rows, [&](std::uint32_t row) { return all[row].function != choice.function; });

    Report report = headed(slice, slice.isListEstimated());
    addTotalsCaveat(report, slice);
    report.footer = keepChosen(*rows, slice, choice, "function", [&](std::uint32_t row) -> auto& { return all[row]; });
    report.table =
        tableOfFunctions(slice, rows->size(), [rows](std::size_t row) { return (*rows)[row]; }, choice.beside);
    std::vector<std::string> keys{"self", "self_percent", "total", "total_percent", "calls", "self_per_call"};
    for (const Beside& other : choice.beside)
        for (const char* figure : {"self", "total"})
            keys.push_back(keyBeside(figure, other));
    printFunctions(report, slice, keys, choice.sort);
    return report;
}

void writeFunctionList(Output& out, const Slice& slice) {
    writeReport(out, functionsReport(slice), ReportFormat::Csv);
}

Report modulesReport(const Slice& slice, const RowChoice& choice) {
    std::vector<ModuleCost> rows = moduleCosts(slice, choice.grouping);
    if (choice.function != kNoFunction)
        std::erase_if(rows,
                      [&](const ModuleCost& module) { return module.name != slice.names().module(choice.function); });
    const RowOrder before = orderBy(choice.sortOr("self"), slice.names());
    std::ranges::stable_sort(rows, [&](const ModuleCost& a, const ModuleCost& b) {
        return choice.sort == "name" ? sortsBefore(a.name, b.name) : before(costsOf(a), costsOf(b));
    });

    Report report = headed(slice, slice.isListEstimated());
    if (slice.isTreeEstimated()) {
        report.addCaveat("Totals are estimated from the call graph; self costs are the file's own.");
        report.facts.emplace_back("totals", Value::of("estimated"));
    }
    report.footer = keepChosen(rows, slice, choice, "module", [](const ModuleCost& module) { return costsOf(module); });
    report.table = tableOfModules(slice, std::move(rows), choice.grouping);
    report.printed =
        report.table.pick({"self", "self_percent", "total", "total_percent", "calls", "functions", "module"});
    return report;
}

Report callersReport(const Slice& slice, const RowChoice& choice) {
    std::vector<FunctionCost> rows;
    std::size_t unlisted = 0;
    RowChoice byTotal = choice;
    byTotal.sort = "total";
    const auto add = [&](std::vector<Edge> edges) {
        // An edge has one cost, whichever the choice goes by.
        const auto eitherCost = [](const Edge& edge) {
            return FunctionCost{.function = edge.function, .calls = edge.calls, .self = edge.cost, .total = edge.cost};
        };
        std::ranges::stable_sort(edges, orderBy(choice.sortOr("total"), slice.names()), eitherCost);
        unlisted += edges.size();
        keepChosen(edges, slice, byTotal, "", eitherCost);
        unlisted -= edges.size();
        std::ranges::transform(edges, std::back_inserter(rows), [](const Edge& edge) { return costsOf(edge); });
    };
    const Neighbours neighbours = neighboursOf(slice, choice.function);
    add(neighbours.callers);
    const std::size_t own = rows.size();
    rows.push_back(*slice.costOf(choice.function));
    add(neighbours.callees);

    Report report = headed(slice, slice.isListEstimated());
    addTotalsCaveat(report, slice);
    if (unlisted > 0)
        report.footer = "Not listed: " + counted(unlisted, "edge") + ".";
    report.table = tableOfEdges(slice, std::move(rows));
    addRelation(report.table, [own](std::size_t row) {
        return row < own ? Relation::Caller : row == own ? Relation::Function : Relation::Callee;
    });
    printFunctions(report, slice, {"relation", "total", "total_percent", "calls"});
    return report;
}

Report findingsReport(const Slice& slice, const RowChoice& choice) {
    static constexpr const char* kKinds[] = {
        "critical-path", "working-path", "call-explosion", "slow-call",  "join",    "sleep",
        "lock",          "input-output", "self-cost",      "allocation", "copying", "exceptions",
        "kernel",        "spike",        "memory",         "peak",       "leak",    "temporary"};
    const auto rows = std::make_shared<std::vector<Finding>>(findingsOf(slice));
    std::erase_if(*rows, [&](const Finding& finding) {
        return (finding.metric ? shareOf(finding.cost, slice.totalIn(*finding.metric)) : slice.share(finding.cost))
                       .value_or(0) < choice.minPercent ||
               (choice.function != kNoFunction && finding.function != choice.function);
    });
    Report report = headed(slice, std::ranges::any_of(*rows, &Finding::isEstimated));
    Table& table = report.table;
    table = {"findings", std::min(rows->size(), choice.top), [rows](std::size_t row) { return (*rows)[row].function; }};
    if (rows->empty())
        report.footer = whyNoFindings(slice);
    else if (table.rows < rows->size())
        report.footer = "Not listed: " + counted(rows->size() - table.rows, "finding") + ".";
    table.columns = {
        textColumn({"kind"}, [rows](std::size_t row) { return kKinds[static_cast<int>((*rows)[row].kind)]; }),
        textColumn({"title"}, [rows](std::size_t row) -> std::string_view { return (*rows)[row].title; }),
        textColumn({"text"}, [rows](std::size_t row) -> std::string_view { return (*rows)[row].sentence; }),
        costColumn(
            {"cost"}, [rows](std::size_t row) { return (*rows)[row].cost; }, slice.metric()),
        valueColumn("estimated", [rows](std::size_t row) { return Value::flag((*rows)[row].isEstimated); })};
    addNames(table, slice);
    if (slice.metric().isMemory())
        table.add(textColumn({"metric"}, [rows, &slice](std::size_t row) -> std::string_view {
            return slice.profile().metrics[(*rows)[row].metric.value_or(slice.metricIndex())].name;
        }));
    report.printed = table.pick({"title", "text"});
    report.isProse = true;
    return report;
}

} // namespace capview
