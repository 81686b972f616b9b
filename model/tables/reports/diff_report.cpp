#include "model/tables/reports/changes.h"
#include "model/text/units.h"

namespace capview {

using namespace reports;

namespace {

using Rows = std::shared_ptr<const Changes>;

struct Side {
    std::string key, label;
    SideCosts Change::* costs;
};
const Side kSides[] = {{"old", "Old", &Change::before}, {"new", "New", &Change::after}};

Value sameValue(const Verdict& verdict) {
    return verdict.margin ? Value::flag(verdict.isSame()) : Value();
}

Value intervalValue(const Verdict& verdict, int decimals) {
    return verdict.margin ? jsonArray({Value::of(verdict.least(), decimals), Value::of(verdict.most(), decimals)})
                          : Value();
}

std::string changeLine(const std::string& label, const Verdict& verdict, const Metric& metric) {
    return label + formatChange(verdict.change(), metric) + " (" + verdict.growthText() + ")" +
           (verdict.margin ? ", 95 % interval " + verdict.intervalText(metric) : "");
}

Report diffHeading(const Slice& before, const Slice& after, const Comparison& comparison, bool isEstimated) {
    const Metric& metric = comparison.after->metric();
    const Verdict whole = verdictOnTotal(comparison);
    Report report;
    report.facts = {{"metric", Value::of(metric.name)},
                    {"unit", Value::of(metric.unit)},
                    {"change", Value::of(whole.change(), metric.decimals)},
                    {"growth_percent", Value::of(growthOf(whole.before, whole.after))},
                    {"same", sameValue(whole)},
                    {"interval", intervalValue(whole, metric.decimals)},
                    {"estimated", Value::flag(isEstimated)}};
    for (const Side& side : kSides) {
        const SharedSlice& source = comparison.sources[&side - kSides];
        const Slice& slice = source && source->hasSharesOfFocus() ? *source : &side == kSides ? before : after;
        Report own = headed(slice, isEstimated && slice.isTreeEstimated());
        addTotalsCaveat(own, slice);
        if (const auto runs = static_cast<Count>(comparison.scatters[&side - kSides]->runs()); runs > 1) {
            const Cost mean = &side == kSides ? whole.before : whole.after;
            own.heading = {slice.scope().name, "Total " + metric.name + ": " + formatCostWithUnit(mean, metric) +
                                                   ", the mean of " + counted(runs, "run")};
            const Slice& compared = &side == kSides ? *comparison.before : *comparison.after;
            if (compared.hasSharesOfFocus())
                own.heading.push_back(focusLine(compared));
            own.heading.insert(own.heading.end(), own.caveats.begin(), own.caveats.end());
            for (const auto& [key, cost] : {std::pair{"total", mean}, {"share_base", compared.shareBase()}})
                std::ranges::find(own.facts, key, &Members::value_type::first)->second =
                    Value::of(cost, metric.decimals);
            own.facts.emplace_back("runs", Value::of(runs));
        }
        for (const std::string& line : own.heading)
            report.heading.push_back((&line == own.heading.data() ? side.label + ": " : "     ") + line);
        for (const auto lines : {&Report::notices, &Report::caveats})
            for (const std::string& line : own.*lines)
                (report.*lines).push_back(side.label + ": " + line);
        report.facts.emplace_back(side.key, jsonObject(own.factsAndNotices()));
    }
    report.heading.push_back(changeLine("Change: ", whole, metric));
    if (comparison.after->hasSharesOfFocus()) {
        const Verdict focus = verdictOnNode(comparison, kRoot, Part::Total);
        report.heading.push_back(changeLine("Change of the focus: ", focus, metric));
    }
    return report;
}

/// JSON has an object for each side, where CSV has a column for each side of each figure.
void addChanges(Table& table, const Rows& rows, const ChangeColumns& sides, unsigned sources) {
    const std::array entries{figureOf("calls"), figureOf("self"), figureOf("total")};
    for (const Figure* figure : entries)
        if (figure->isFilledBy(sources))
            sides.add(table, *figure, InCsv);
    for (const Side& side : kSides) {
        std::vector<Column> parts;
        for (const Figure* figure : entries) {
            const std::vector<Column> found = table.pick({side.key + "_" + std::string(figure->key)});
            parts.push_back(valueColumn(std::string(figure->key), found.empty() ? nullptr : found.front().value));
        }
        const auto object = [parts, rows, &side](std::size_t row) {
            Members members;
            for (const Column& part : parts)
                members.emplace_back(part.key, part.value ? part.value(row) : Value());
            return (*rows)[row].*side.costs ? jsonObject(members) : Value();
        };
        table.add(valueColumn(side.key, object, InJson));
    }
}

/// Whether the change in the figure is noise, and its interval.
void addVerdicts(Table& table, const ChangeColumns& sides, const Figure& figure) {
    const int decimals = sides.comparison.after->metric().decimals;
    const auto add = [&](std::string key, unsigned outlets, auto valueOf) {
        const auto value = [sides, &figure, valueOf](std::size_t row) { return valueOf(sides.verdictOn(row, figure)); };
        table.add(valueColumn(std::move(key), value, outlets));
    };
    const unsigned inCsv = knowsNoise(sides.comparison) ? InCsv : 0U;
    add("same", InJson | inCsv, sameValue);
    add("interval", InJson, [decimals](const Verdict& verdict) { return intervalValue(verdict, decimals); });
    add("interval_from", inCsv, [decimals](const Verdict& verdict) { return Value::of(verdict.least(), decimals); });
    add("interval_to", inCsv, [decimals](const Verdict& verdict) { return Value::of(verdict.most(), decimals); });
}

Verdict verdictOn(const Comparison& comparison, DiffView view, const Change& row, Part part) {
    if (row.place.node != kNoNode)
        return verdictOnNode(comparison, row.place.node, part);
    if (view != DiffView::Modules && row.relation == Relation::Function)
        return verdictOnFunction(comparison, row.function, part);
    const auto cost = [part](const SideCosts& side) { return side ? costIn(&*side, part) : 0; };
    return verdictOnCosts(comparison, cost(row.before), cost(row.after));
}

/// The change in one figure, its two sides, and the calls of those sides that count them.
std::vector<Column> printedChanges(const Rows& rows, const ChangeColumns& sides, const Figure& figure) {
    const std::string key(figure.key);
    Table all;
    sides.add(all, figure, 0);
    sides.add(all, *figureOf("calls"), 0);
    all.reword(key + "_change", "Change");
    std::vector<std::string> keys{key + "_change", key + "_noise", key + "_growth", "old_" + key, "new_" + key};
    for (const Side& side : kSides) {
        if ((&side == kSides ? sides.comparison.before : sides.comparison.after)->hasCalls())
            keys.push_back(side.key + "_calls");
        // A dash would say that the figure is not known.
        for (Column& column : all.columns)
            if (column.key.starts_with(side.key + "_"))
                column.text = [text = column.text, rows, &side](std::size_t row) {
                    return (*rows)[row].*side.costs ? text(row) : "";
                };
    }
    return all.pick(keys);
}

/// The figure whose change a report shows. Calls are always shown, and means have no columns of their own.
const Figure& shownFigure(DiffView view, const RowChoice& choice) {
    const Figure* sorted = figureOf(choice.sort);
    if (view != DiffView::Callers && sorted && sorted->exact && sorted->unit == Figure::OfMetric)
        return *sorted;
    return *figureOf(view == DiffView::Functions || view == DiffView::Modules ? "self" : "total");
}

} // namespace

Report diffReport(const Slice& before, const Slice& after, const Comparison& comparison, DiffView view,
                  const RowChoice& choice) {
    const Slice& slice = *comparison.after;
    const bool hasNodes = view == DiffView::Tree || view == DiffView::Path;
    const bool hasTotals = hasNodes || (before.profile().shape != Shape::Flat && after.profile().shape != Shape::Flat);
    const Figure& figure = shownFigure(view, choice);
    ChangeList list = changesOf(comparison, view, choice, figure);
    const Rows rows = std::make_shared<const Changes>(std::move(list.rows));

    const bool needsTree = hasNodes || view == DiffView::Modules;
    Report report = diffHeading(before, after, comparison, needsTree && slice.isTreeEstimated());
    Table& table = report.table;
    table = {std::array{"functions", "nodes", "modules", "edges", "nodes"}[static_cast<int>(view)], rows->size(),
             [rows](std::size_t row) { return (*rows)[row].function; }};
    if (list.unlisted > 0)
        report.footer = "Not listed: " + counted(list.unlisted, "row") + "." + std::string(hintForMore(choice));
    if (view == DiffView::Callers)
        addRelation(table, [rows](std::size_t row) { return (*rows)[row].relation; });
    if (hasNodes)
        table.add(costColumn({"depth"},
                             [rows, &slice](std::size_t row) { return slice.tree().depth[(*rows)[row].place.node]; }));
    if (view == DiffView::Modules) {
        table.add(moduleColumn([rows, &comparison](std::size_t row) { return (*rows)[row].moduleIn(comparison); }));
        report.printed = table.pick({"module"});
    } else {
        addNames(table, slice);
        printFunctions(report, slice, {"relation"});
    }
    if (hasNodes)
        report.fitted = [rows, &slice](std::size_t row, std::size_t room) {
            return branchedName(slice, (*rows)[row].place, room);
        };
    const ChangeColumns sides{comparison, [rows](std::size_t row) { return (*rows)[row].before; },
                              [rows](std::size_t row) { return (*rows)[row].after; },
                              [rows, &comparison, view](std::size_t row, Part part) {
                                  return verdictOn(comparison, view, (*rows)[row], part);
                              }};
    const bool hasCalls = comparison.before->hasCalls() || slice.hasCalls();
    addChanges(table, rows, sides, (hasCalls ? FromCalls : 0U) | (hasTotals ? FromTotals : 0U));
    addVerdicts(table, sides, figure);
    const std::vector<Column> changes = printedChanges(rows, sides, figure);
    report.printed.insert(report.printed.begin() + (view == DiffView::Callers ? 1 : 0), changes.begin(), changes.end());
    return report;
}

} // namespace capview
