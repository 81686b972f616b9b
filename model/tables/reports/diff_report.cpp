#include "model/tables/reports/changes.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

namespace {

using In = Table::Field::In;
using Rows = std::shared_ptr<const Changes>;

struct Side {
    std::string key, label;
    std::optional<Figures> Change::* figures;
};
const Side kSides[] = {{"old", "Old", &Change::before}, {"new", "New", &Change::after}};

Report diffHeading(const Slice& before, const Slice& after, const Comparison& comparison, bool isEstimated) {
    const Metric& metric = comparison.after->metric();
    const Cost oldTotal = comparison.before->total(), newTotal = comparison.after->total();
    Report report;
    report.facts = {{"metric", Value::of(metric.name)},
                    {"unit", Value::of(metric.unit)},
                    {"change", Value::of(changeOf(oldTotal, newTotal), metric.decimals)},
                    {"growth_percent", Value::of(growthOf(oldTotal, newTotal))},
                    {"estimated", Value::flag(isEstimated)}};
    for (const Side& side : kSides) {
        const Slice& slice = &side == kSides ? before : after;
        Report own = headed(slice, isEstimated && slice.isTreeEstimated());
        addTotalsCaveat(own, slice);
        for (const std::string& line : own.heading)
            report.heading.push_back((&line == own.heading.data() ? side.label + ": " : "     ") + line);
        report.facts.emplace_back(side.key, jsonObject(own.facts));
    }
    report.heading.push_back("Change: " + formatChange(changeOf(oldTotal, newTotal), metric) + " (" +
                             formatGrowth(growthOf(oldTotal, newTotal)) + ")");
    return report;
}

void addColumns(Table& table, const Rows& rows, const Comparison& comparison, Figure figure) {
    const Metric& metric = comparison.after->metric();
    const std::string what = figure == &Figures::self ? " self" : " total";
    const auto add = [&](const std::string& heading, const auto& textOf) {
        table.columns.push_back({heading, [=](std::size_t row) -> std::string { return textOf((*rows)[row]); }});
    };
    add("Change", [=](const Change& change) { return formatChange(change.of(figure), metric); });
    add("Change %", [=](const Change& change) -> std::string {
        return !change.before  ? "new"
               : !change.after ? "gone"
                               : formatGrowth(growthOf(change.old(figure), change.now(figure)));
    });
    for (const Side& side : kSides)
        add(side.label + what, [=, &side](const Change& change) {
            return change.*side.figures ? formatCost((*(change.*side.figures)).*figure, metric) : "";
        });
    for (const Side& side : kSides)
        if ((&side == kSides ? comparison.before : comparison.after)->hasCalls())
            add(side.label + " calls", [&side](const Change& change) {
                return change.*side.figures ? formatCount((change.*side.figures)->calls) : "";
            });
}

void addFields(Table& table, const Rows& rows, const Comparison& comparison, bool hasTotals) {
    struct Entry {
        std::string key;
        Figure figure;
        int decimals;
        bool isFilled;
    };
    const int decimals = comparison.after->metric().decimals;
    const std::array entries{
        Entry{"calls", &Figures::calls, 0, comparison.before->hasCalls() || comparison.after->hasCalls()},
        Entry{"self", &Figures::self, decimals, true}, Entry{"total", &Figures::total, decimals, hasTotals}};
    const auto valueOf = [](const std::optional<Figures>& figures, const Entry& entry) {
        return figures && entry.isFilled ? Value::of((*figures).*entry.figure, entry.decimals) : Value();
    };
    for (const Side& side : kSides) {
        const auto object = [=, &side](std::size_t row) {
            Members members;
            for (const Entry& entry : entries)
                members.emplace_back(entry.key, valueOf((*rows)[row].*side.figures, entry));
            return (*rows)[row].*side.figures ? jsonObject(members) : Value();
        };
        table.fields.push_back({side.key, object, In::Json});
    }
    for (const Entry& entry : entries) {
        if (!entry.isFilled)
            continue;
        for (const Side& side : kSides)
            table.fields.push_back({side.key + "_" + entry.key,
                                    [=, &side](std::size_t row) { return valueOf((*rows)[row].*side.figures, entry); },
                                    In::Csv});
        table.fields.push_back(
            {entry.key + "_change",
             [=](std::size_t row) { return Value::of((*rows)[row].of(entry.figure), entry.decimals); }, In::Csv});
    }
}

} // namespace

Report diffReport(const Slice& before, const Slice& after, const Comparison& comparison, DiffView view,
                  const RowChoice& choice) {
    const Slice& slice = *comparison.after;
    const bool hasNodes = view == DiffView::Tree || view == DiffView::Path;
    const bool hasTotals = hasNodes || (before.profile().shape != Shape::Flat && after.profile().shape != Shape::Flat);
    const bool byTotal =
        view == DiffView::Callers || choice.sort == SortKey::Total || (hasNodes && choice.sort != SortKey::Self);
    const Figure figure = byTotal ? &Figures::total : &Figures::self;
    ChangeList list = changesOf(comparison, view, choice, figure);
    const Rows rows = std::make_shared<const Changes>(std::move(list.rows));

    const bool needsTree = hasNodes || view == DiffView::Modules;
    Report report = diffHeading(before, after, comparison, needsTree && slice.isTreeEstimated());
    Table& table = report.table;
    table.key = std::array{"functions", "nodes", "modules", "edges", "nodes"}[static_cast<int>(view)];
    table.rows = rows->size();
    if (list.unlisted > 0)
        table.footer = "Not listed: " + counted(list.unlisted, "row") + "." + std::string(hintForMore(choice));
    if (view == DiffView::Callers)
        addRelation(table, [rows](std::size_t row) { return (*rows)[row].relation; });
    if (hasNodes)
        table.fields.push_back({"depth", [rows, &slice](std::size_t row) {
                                    return Value::of(Count{slice.tree().depth[(*rows)[row].place.node]});
                                }});
    addColumns(table, rows, comparison, figure);
    if (view == DiffView::Modules) {
        const auto module = [rows, &comparison](std::size_t row) { return (*rows)[row].moduleIn(comparison); };
        table.nameHeading = "Module";
        table.name = [module](std::size_t row, std::size_t) { return std::string(moduleLabel(module(row))); };
        table.fields.push_back({"module", [module](std::size_t row) { return Value::of(module(row)); }});
    } else {
        table.nameHeading = "Function";
        table.name = [=, &slice](std::size_t row, std::size_t room) {
            const Change& change = (*rows)[row];
            return hasNodes ? branchedName(slice, change.place, room)
                            : fitted(slice.nameOfFunction(change.function), room);
        };
        addNameFields(table, slice, [rows](std::size_t row) { return Figures{(*rows)[row].function}; });
    }
    addFields(table, rows, comparison, hasTotals);
    return report;
}

} // namespace capview
