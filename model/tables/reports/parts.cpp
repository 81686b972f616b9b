#include "model/tables/reports/parts.h"

#include "model/query/lookup.h"
#include "model/query/narrowing.h"
#include "model/text/caseless.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>
#include <map>
#include <set>

namespace capview::reports {
namespace {

std::string whatWasMerged(const Slice& slice) {
    constexpr std::size_t kMostNamed = 4;
    const std::vector<std::size_t>& sections = slice.scope().sections;
    std::set<std::size_t> dumps;
    for (const std::size_t section : sections)
        dumps.insert(slice.profile().sections[section].dump);
    std::string text = "Merged: " + counted(sections.size(), "section");
    if (dumps.size() > 1)
        text += " of " + counted(dumps.size(), "dump");
    for (std::size_t index = 0; index < std::min(sections.size(), kMostNamed); ++index) {
        const Section& section = slice.profile().sections[sections[index]];
        const std::string& name = dumps.size() > 1 ? section.name : section.label;
        text += (index == 0 ? " (" : name.find(',') == std::string::npos ? ", " : "; ") + name;
    }
    return text + (sections.size() > kMostNamed ? ", …)" : ")");
}

Value sectionsOf(const Slice& slice) {
    const Profile& profile = slice.profile();
    std::vector<bool> included(profile.sections.size());
    for (const std::size_t section : slice.scope().sections)
        included[section] = true;
    const std::vector<Cost> totals = sectionTotals(profile, slice.filter(), slice.metricIndex());
    std::vector<Value> sections;
    for (std::size_t index = 0; index < profile.sections.size(); ++index) {
        const Section& section = profile.sections[index];
        if (included[index])
            sections.push_back(jsonObject({{"name", Value::of(section.name)},
                                           {"total", Value::of(totals[index], slice.metric().decimals)},
                                           {"number", Value::of(static_cast<Count>(index + 1))}}));
    }
    return jsonArray(sections);
}

/// Whether two of the first rows differ in nothing but their places in the source.
bool listsNamesakes(const Table& table, const FunctionTable& names) {
    constexpr std::size_t kMostRead = 10'000;
    std::map<std::pair<std::string_view, std::string_view>, FunctionId> seen;
    for (std::size_t row = 0; row < std::min(table.rows, kMostRead); ++row) {
        const FunctionId id = table.function(row);
        if (seen.try_emplace({names.linkerName(id), names.module(id)}, id).first->second != id)
            return true;
    }
    return false;
}

} // namespace

std::string fitted(std::string_view name, std::size_t room) {
    return shortenUntil(name, [&](const std::string& text) { return text.size() <= room; });
}

std::string focusLine(const Slice& slice) {
    return "Shares are of the focus: " + formatCostWithUnit(slice.shareBase(), slice.metric()) + ", " +
           formatShare(shareOf(slice.shareBase(), slice.total())) + " of the program";
}

Report headed(const Slice& slice, bool isEstimated) {
    constexpr const char* kShapes[] = {"tree", "graph", "flat"};
    const Profile& profile = slice.profile();
    const Metric& metric = slice.metric();
    Report report;
    report.heading = {slice.scope().name,
                      "Total " + metric.name + ": " +
                          (metric.name == metric.unit ? formatCost : formatCostWithUnit)(slice.total(), metric)};
    if (slice.scope().isMerged()) {
        report.heading.back() += ", summed over the sections";
        report.heading.insert(report.heading.begin() + 1, whatWasMerged(slice));
    }
    if (!slice.filter().isEmpty())
        report.heading.insert(report.heading.end() - 1, "Only: " + slice.filter().text());
    for (const std::string& caveat : filterCaveats(slice))
        report.addCaveat(caveat);
    if (slice.hasSharesOfFocus())
        report.heading.push_back(focusLine(slice));
    if (isEstimated)
        report.addCaveat("Estimated: the file has callers and callees, but no whole call paths.");

    std::vector<Value> metrics;
    metrics.reserve(profile.metrics.size());
    for (const Metric& other : profile.metrics)
        metrics.push_back(Value::of(other.name));
    report.notices = profile.notices.lines();
    report.facts = {{"format", Value::of(profile.format)},
                    {"shape", Value::of(kShapes[static_cast<int>(profile.shape)])},
                    {"metric", Value::of(metric.name)},
                    {"unit", Value::of(metric.unit)},
                    {"total", Value::of(slice.total(), metric.decimals)},
                    {"shares_of", Value::of(slice.baseName())},
                    {"share_base", Value::of(slice.shareBase(), metric.decimals)},
                    {"estimated", Value::flag(isEstimated)},
                    {"metrics", jsonArray(metrics)},
                    {"sections", sectionsOf(slice)}};
    if (const std::optional<std::size_t> counts = metric.sampleCounts)
        report.facts.emplace_back("samples", Value::of(slice.totalIn(*counts), profile.metrics[*counts].decimals));
    return report;
}

void addTotalsCaveat(Report& report, const Slice& slice) {
    if (slice.totalsCaveat().empty())
        return;
    report.addCaveat(slice.totalsCaveat());
    report.facts.emplace_back("totals", Value::of(slice.areTotalsEstimated() ? "estimated" : "bounded in cycles"));
}

void printFunctions(Report& report, const Slice& slice, std::vector<std::string> keys, std::string_view sort) {
    const FunctionTable& names = slice.names();
    const Cells<FunctionId> function = report.table.function;
    if (figureOf(sort) && std::ranges::find(keys, sort) == keys.end())
        keys.emplace_back(sort);
    keys.insert(keys.end(), {"module", "name"});
    report.printed = report.table.pick(keys);
    if (listsNamesakes(report.table, names)) {
        const auto place = [&names, function](std::size_t row) {
            const std::uint32_t line = names.position(function(row)).line;
            return std::string(fileNameOf(names, function(row))) + (line > 0 ? ":" + std::to_string(line) : "");
        };
        report.printed.insert(report.printed.end() - 1, {{"place", "File"}, place});
        if (const int line = report.table.indexOf("line"); line >= 0)
            report.table.columns[line].outlets |= InCsv;
    }
    report.fitted = [&slice, function](std::size_t row, std::size_t room) {
        return fitted(slice.nameOfFunction(function(row)), room);
    };
}

void addRelation(Table& table, const Cells<Relation>& relation) {
    table.columns.insert(table.columns.begin(), textColumn({"relation"}, [relation](std::size_t row) {
                             return std::array{"caller", "function", "callee"}[static_cast<int>(relation(row))];
                         }));
}

RowOrder orderBy(std::string_view key, const FunctionTable& names) {
    if (const Figure* figure = figureOf(key))
        return [figure](const FunctionCost& a, const FunctionCost& b) { return figure->of(a) > figure->of(b); };
    return [&names](const FunctionCost& a, const FunctionCost& b) {
        return sortsBefore(names.name(a.function), names.name(b.function));
    };
}

std::string_view hintForMore(const RowChoice& choice) {
    return choice.minPercent > 0 || choice.cumulative ? "" : " --top all lists every one.";
}

std::string leftOut(std::size_t count, std::string_view noun, Cost self, const Slice& slice, const RowChoice& choice) {
    if (count == 0)
        return {};
    return "Not listed: " + counted(count, noun) + " with a self cost of " + formatCostWithUnit(self, slice.metric()) +
           " (" + formatShare(slice.share(self)) + ")." + std::string(hintForMore(choice));
}

} // namespace capview::reports
