// The reports that have a row for each function, module, edge or finding.

#include "model/analysis/callers.h"
#include "model/analysis/modules.h"
#include "model/findings/findings.h"
#include "model/tables/function_columns.h"
#include "model/tables/reports/parts.h"
#include "model/text/caseless.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

Report functionsReport(const Slice& slice, const RowChoice& choice) {
    using enum FunctionColumn;
    constexpr FunctionColumn kSortColumns[] = {Self, Total, Calls, SelfPerCall, Name};
    const SortKey sort = choice.sort.value_or(SortKey::Self);
    const auto rows =
        std::make_shared<std::vector<std::uint32_t>>(sortedRows(slice, kSortColumns[static_cast<int>(sort)]));
    const std::vector<FunctionCost>& all = slice.functions();
    if (choice.function != kNoFunction)
        std::erase_if(*rows, [&](std::uint32_t row) { return all[row].function != choice.function; });

    Report report = headed(slice, slice.isListEstimated());
    addTotalsCaveat(report, slice);
    Table& table = report.table;
    table.key = "functions";
    table.footer = keepChosen(*rows, slice, choice, "function", [&](std::uint32_t row) { return figuresOf(all[row]); });
    table.rows = rows->size();

    const auto cost = [&all, rows](std::size_t row) -> const FunctionCost& { return all[(*rows)[row]]; };
    const std::vector<FunctionColumn> filled = columnsOf(slice);
    for (const FunctionColumn column : {Self, SelfShare, Total, TotalShare, Calls, SelfPerCall})
        if (std::ranges::count(filled, column))
            table.columns.push_back({std::string(headingOf(column)),
                                     [=, &slice](std::size_t row) { return cellText(slice, cost(row), column); }});
    table.nameHeading = headingOf(Name);
    table.name = [=, &slice](std::size_t row, std::size_t room) {
        return fitted(slice.nameOfFunction(cost(row).function), room);
    };
    const FiguresOf figures = [cost](std::size_t row) { return figuresOf(cost(row)); };
    addNameFields(table, slice, figures);
    addCostFields(table, slice, figures);
    addLengthFields(table, slice, figures);
    return report;
}

void writeFunctionList(Output& out, const Slice& slice) {
    writeReport(out, functionsReport(slice), ReportFormat::Csv);
}

Report modulesReport(const Slice& slice, const RowChoice& choice) {
    const auto figuresOfModule = [](const ModuleCost& module) {
        return Figures{module.heaviest, module.calls, module.self, module.total};
    };
    const auto rows = std::make_shared<std::vector<ModuleCost>>(moduleCosts(slice));
    if (choice.function != kNoFunction)
        std::erase_if(*rows,
                      [&](const ModuleCost& module) { return module.name != slice.names().module(choice.function); });
    const SortKey sort = choice.sort.value_or(SortKey::Self);
    std::ranges::stable_sort(*rows, [&](const ModuleCost& a, const ModuleCost& b) {
        return sort == SortKey::Name ? sortsBefore(a.name, b.name)
                                     : comesBefore(figuresOfModule(a), figuresOfModule(b), sort, slice.names());
    });

    Report report = headed(slice, slice.isListEstimated());
    if (slice.isTreeEstimated()) {
        report.heading.emplace_back("Totals are estimated from the call graph; self costs are the file's own.");
        report.facts.emplace_back("totals", Value::of("estimated"));
    }
    Table& table = report.table;
    table.key = "modules";
    table.footer = keepChosen(*rows, slice, choice, "module", figuresOfModule);
    table.rows = rows->size();
    const FiguresOf figures = [=](std::size_t row) { return figuresOfModule((*rows)[row]); };
    const auto functions = [rows](std::size_t row) { return static_cast<Count>((*rows)[row].functions); };
    addCostColumns(table, slice, figures, &Figures::self);
    if (slice.profile().shape != Shape::Flat)
        addCostColumns(table, slice, figures, &Figures::total);
    addCallsColumn(table, slice, figures);
    table.columns.push_back({"Functions", [functions](std::size_t row) { return formatCount(functions(row)); }});
    table.nameHeading = "Module";
    table.name = [rows](std::size_t row, std::size_t) { return std::string(moduleLabel((*rows)[row].name)); };
    table.fields.push_back({"module", [rows](std::size_t row) { return Value::of((*rows)[row].name); }});
    table.fields.push_back({"functions", [functions](std::size_t row) { return Value::of(functions(row)); }});
    addCostFields(table, slice, figures);
    return report;
}

Report callersReport(const Slice& slice, const RowChoice& choice) {
    struct Row {
        Relation relation;
        Figures figures;
    };
    const auto rows = std::make_shared<std::vector<Row>>();
    std::size_t unlisted = 0;
    RowChoice byTotal = choice;
    byTotal.sort = SortKey::Total;
    const auto add = [&](Relation relation, const std::vector<Edge>& edges) {
        std::vector<Figures> figures(edges.size());
        // An edge has one cost, whichever the choice goes by.
        std::ranges::transform(edges, figures.begin(), [](const Edge& edge) {
            return Figures{edge.function, edge.calls, edge.cost, edge.cost};
        });
        std::ranges::stable_sort(figures, [&](const Figures& a, const Figures& b) {
            return comesBefore(a, b, choice.sort.value_or(SortKey::Total), slice.names());
        });
        keepChosen(figures, slice, byTotal, "", std::identity());
        unlisted += edges.size() - figures.size();
        for (const Figures& edge : figures)
            rows->push_back({relation, {edge.function, edge.calls, kUnknown, edge.total}});
    };
    const Neighbours neighbours = neighboursOf(slice, choice.function);
    add(Relation::Caller, neighbours.callers);
    rows->push_back({Relation::Function, figuresOf(*slice.costOf(choice.function))});
    add(Relation::Callee, neighbours.callees);

    Report report = headed(slice, slice.isListEstimated());
    addTotalsCaveat(report, slice);
    Table& table = report.table;
    table.key = "edges";
    table.rows = rows->size();
    if (unlisted > 0)
        table.footer = "Not listed: " + counted(unlisted, "edge") + ".";
    const FiguresOf figures = [rows](std::size_t row) { return (*rows)[row].figures; };
    addRelation(table, [rows](std::size_t row) { return (*rows)[row].relation; });
    addCostColumns(table, slice, figures, &Figures::total);
    addCallsColumn(table, slice, figures);
    table.nameHeading = "Function";
    table.name = [figures, &slice](std::size_t row, std::size_t room) {
        return fitted(slice.nameOfFunction(figures(row).function), room);
    };
    addNameFields(table, slice, figures);
    addCostFields(table, slice, figures);
    return report;
}

Report findingsReport(const Slice& slice, const RowChoice& choice) {
    static constexpr const char* kKinds[] = {"critical-path", "working-path", "call-explosion", "slow-call", "join",
                                             "sleep",         "lock",         "input-output",   "self-cost"};
    const auto rows = std::make_shared<std::vector<Finding>>(findingsOf(slice));
    std::erase_if(*rows, [&](const Finding& finding) {
        return slice.share(finding.cost).value_or(0) < choice.minPercent ||
               (choice.function != kNoFunction && finding.function != choice.function);
    });
    Report report = headed(slice, std::ranges::any_of(*rows, &Finding::isEstimated));
    Table& table = report.table;
    table.key = "findings";
    table.rows = std::min(rows->size(), choice.top);
    if (rows->empty())
        table.footer = "Nothing stands out.";
    else if (table.rows < rows->size())
        table.footer = "Not listed: " + counted(rows->size() - table.rows, "finding") + ".";
    table.fields = {
        {"kind", [rows](std::size_t row) { return Value::of(kKinds[static_cast<int>((*rows)[row].kind)]); }},
        {"title", [rows](std::size_t row) { return Value::of((*rows)[row].title); }},
        {"text", [rows](std::size_t row) { return Value::of((*rows)[row].sentence); }},
        {"cost", [rows, &slice](std::size_t row) { return Value::of((*rows)[row].cost, slice.metric().decimals); }},
        {"estimated", [rows](std::size_t row) { return Value::flag((*rows)[row].isEstimated); }}};
    addNameFields(table, slice, [rows](std::size_t row) { return Figures{(*rows)[row].function}; });
    table.columns = {{"", [rows](std::size_t row) { return (*rows)[row].title; }, false}};
    table.name = [rows](std::size_t row, std::size_t) { return (*rows)[row].sentence; };
    table.wrapsName = true;
    return report;
}

} // namespace capview
