#include "model/tables/reports/parts.h"

#include "model/query/lookup.h"
#include "model/text/caseless.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>
#include <map>
#include <set>

namespace capview::reports {
namespace {

using In = Table::Field::In;

/// JSON always has the key, with null for what is unknown; CSV leaves out a column that nothing can fill.
In filled(bool isFilled) {
    return isFilled ? In::Both : In::Json;
}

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
    std::vector<Value> sections;
    for (std::size_t index = 0; index < profile.sections.size(); ++index) {
        const Section& section = profile.sections[index];
        if (included[index])
            sections.push_back(
                jsonObject({{"name", Value::of(section.name)},
                            {"total", Value::of(section.total(slice.metricIndex()), slice.metric().decimals)},
                            {"number", Value::of(static_cast<Count>(index + 1))}}));
    }
    return jsonArray(sections);
}

/// Whether two of the first rows differ in nothing but their source files.
bool listsNamesakes(const Table& table, const FunctionTable& names, const FiguresOf& figures) {
    constexpr std::size_t kMostRead = 10'000;
    std::map<std::pair<std::string_view, std::string_view>, FunctionId> seen;
    for (std::size_t row = 0; row < std::min(table.rows, kMostRead); ++row) {
        const FunctionId id = figures(row).function;
        if (seen.try_emplace({names.linkerName(id), names.module(id)}, id).first->second != id)
            return true;
    }
    return false;
}

} // namespace

Figures figuresOf(const FunctionCost& row) {
    return {row.function, row.calls, row.shownSelf(), row.shownTotal(), row.lengths};
}

Figures figuresOf(const Slice& slice, NodeId node) {
    const CallTree& tree = slice.tree();
    return {tree.function[node], tree.shownCalls(node), tree.shownSelf(node, slice.metricIndex()),
            tree.shownTotal(node, slice.metricIndex()), tree.lengths.empty() ? CallLengths() : tree.lengths[node]};
}

std::optional<double> selfPerCall(const Figures& figures) {
    return figures.self == kUnknown ? std::nullopt
                                    : FunctionCost{.calls = figures.calls, .self = figures.self}.selfPerCall();
}

std::string fitted(std::string_view name, std::size_t room) {
    return shortenUntil(name, [&](const std::string& text) { return text.size() <= room; });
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
    if (slice.scope().isMerged() && profile.functions.find({}, "Total ExecuteCompiler") != kNoFunction)
        report.heading.emplace_back(
            "clang's Total rows count the time again; --section 1 shows the compilation alone.");
    if (isEstimated)
        report.heading.emplace_back("Estimated: the file has callers and callees, but no whole call paths.");

    std::vector<Value> metrics, notices;
    for (const Metric& other : profile.metrics)
        metrics.push_back(Value::of(other.name));
    for (const std::string& notice : profile.notices.lines())
        notices.push_back(Value::of(notice));
    report.facts = {{"format", Value::of(profile.format)},
                    {"shape", Value::of(kShapes[static_cast<int>(profile.shape)])},
                    {"metric", Value::of(metric.name)},
                    {"unit", Value::of(metric.unit)},
                    {"total", Value::of(slice.total(), metric.decimals)},
                    {"estimated", Value::flag(isEstimated)},
                    {"metrics", jsonArray(metrics)},
                    {"sections", sectionsOf(slice)},
                    {"notices", jsonArray(notices)}};
    return report;
}

void addTotalsCaveat(Report& report, const Slice& slice) {
    if (slice.totalsCaveat().empty())
        return;
    report.heading.emplace_back(slice.totalsCaveat());
    report.facts.emplace_back("totals", Value::of(slice.areTotalsEstimated() ? "estimated" : "bounded in cycles"));
}

void addNameFields(Table& table, const Slice& slice, const FiguresOf& figures) {
    const FunctionTable& names = slice.names();
    const auto module = [&names, figures](std::size_t row) { return names.module(figures(row).function); };
    const bool isKnown = hasModules(slice.names());
    if (isKnown)
        table.columns.push_back({"Module", [module](std::size_t row) { return std::string(module(row)); }, false});
    if (listsNamesakes(table, names, figures))
        table.columns.push_back(
            {"File",
             [&names, figures](std::size_t row) { return std::string(fileNameOf(names, figures(row).function)); },
             false});
    table.fields.push_back({"module", [module](std::size_t row) { return Value::of(module(row)); }, filled(isKnown)});
    table.fields.push_back({"name", [&slice, figures](std::size_t row) {
                                return Value::of(slice.nameOfFunction(figures(row).function));
                            }});
    for (FunctionId function = 1; function < names.size(); ++function) {
        if (!names.file(function).empty()) {
            table.fields.push_back(
                {"file", [&names, figures](std::size_t row) { return Value::of(names.file(figures(row).function)); }});
            break;
        }
    }
}

void addCostFields(Table& table, const Slice& slice, const FiguresOf& figures) {
    const int decimals = slice.metric().decimals;
    const auto calls = [figures](std::size_t row) { return Value::of(figures(row).calls); };
    table.fields.push_back({"calls", calls, filled(slice.hasCalls())});
    for (const auto cost : {&Figures::self, &Figures::total}) {
        const std::string key = cost == &Figures::self ? "self" : "total";
        const bool isFilled = cost == &Figures::self || slice.profile().shape != Shape::Flat || table.key == "nodes";
        table.fields.push_back(
            {key, [=](std::size_t row) { return Value::of(isFilled ? figures(row).*cost : kUnknown, decimals); },
             filled(isFilled)});
        if (isFilled)
            table.fields.push_back({key + "_percent",
                                    [=, &slice](std::size_t row) { return Value::of(slice.share(figures(row).*cost)); },
                                    In::Csv});
    }
}

void addLengthFields(Table& table, const Slice& slice, const FiguresOf& figures) {
    if (!slice.hasCallLengths())
        return;
    const int decimals = slice.metric().decimals;
    const auto add = [&](const char* key, Cost CallLengths::* length) {
        table.fields.push_back(
            {key, [=](std::size_t row) { return Value::of(figures(row).lengths.*length, decimals); }});
    };
    add("first", &CallLengths::first);
    add("shortest", &CallLengths::shortest);
    add("longest", &CallLengths::longest);
}

void addCostColumns(Table& table, const Slice& slice, const FiguresOf& figures, Cost Figures::* cost) {
    const std::string heading = cost == &Figures::self ? "Self" : "Total";
    table.columns.push_back(
        {heading, [=, &slice](std::size_t row) { return formatCost(figures(row).*cost, slice.metric()); }});
    table.columns.push_back(
        {heading + " %", [=, &slice](std::size_t row) { return formatShare(slice.share(figures(row).*cost)); }});
}

void addCallsColumn(Table& table, const Slice& slice, const FiguresOf& figures) {
    if (slice.hasCalls())
        table.columns.push_back({"Calls", [figures](std::size_t row) { return formatCount(figures(row).calls); }});
}

void addRelation(Table& table, const std::function<Relation(std::size_t row)>& relation) {
    const auto text = [relation](std::size_t row) {
        return std::array{"caller", "function", "callee"}[static_cast<int>(relation(row))];
    };
    table.columns.push_back({"", text, false});
    table.fields.push_back({"relation", [text](std::size_t row) { return Value::of(text(row)); }});
}

bool comesBefore(const Figures& a, const Figures& b, SortKey key, const FunctionTable& names) {
    switch (key) {
    case SortKey::Self:
        return a.self > b.self;
    case SortKey::Total:
        return a.total > b.total;
    case SortKey::Calls:
        return a.calls > b.calls;
    case SortKey::PerCall:
        return selfPerCall(a) > selfPerCall(b);
    default:
        return sortsBefore(names.name(a.function), names.name(b.function));
    }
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
