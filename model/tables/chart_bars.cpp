#include "model/tables/chart_bars.h"

#include "model/analysis/modules.h"
#include "model/analysis/row_order.h"
#include "model/compare/noise.h"
#include "model/query/graph_trees.h"
#include "model/query/lookup.h"
#include "model/query/narrowing.h"
#include "model/tables/table.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <algorithm>
#include <ranges>

namespace capview {
namespace {

constexpr std::size_t kTopBars = 25, kMostBars = 200;

Bar costBar(std::string_view label, Cost cost, Cost whole, const Metric& metric) {
    const Share share = cost == kUnknown ? Share() : shareOf(cost, whole);
    return {std::string(label), formatCost(cost, metric) + " · " + formatShare(share),
            cost == kUnknown ? 0 : std::abs(static_cast<double>(cost)), share};
}

/// Says so in the title if bars had to go.
Chart limited(Chart chart, std::size_t all) {
    if (all > chart.bars.size())
        chart.title += " (" + formatCount(std::ssize(chart.bars)) + " of " + formatCount(static_cast<Count>(all)) + ")";
    return chart;
}

Chart topFunctions(const Slice& slice) {
    Chart chart{"Self cost of the top functions"};
    const std::vector<FunctionCost>& all = slice.functions();
    for (const std::uint32_t row :
         orderByValue(all.size(), [&](std::size_t at) { return known(all[at].shownSelf()); })) {
        const FunctionCost& cost = all[row];
        if (chart.bars.size() == kTopBars || cost.self == 0)
            break;
        if (isSmallerCalls(slice.names(), cost.function))
            continue;
        chart.bars.push_back(
            costBar(labelOf(slice, cost.function), cost.shownSelf(), slice.shareBase(), slice.metric()));
        chart.bars.back().function = cost.function;
    }
    return limited(chart, slice.functions().size());
}

Chart modules(const Slice& slice) {
    Chart chart{"Self cost by module"};
    const std::vector<ModuleCost> all = moduleCosts(slice);
    for (const ModuleCost& module : all | std::views::take(kMostBars)) {
        chart.bars.push_back(costBar(moduleLabel(module.name), module.self, slice.shareBase(), slice.metric()));
        chart.bars.back().function = module.heaviest;
    }
    return limited(chart, all.size());
}

Chart sections(const Slice& slice) {
    const Profile& profile = slice.profile();
    const std::size_t dump = profile.sections[slice.scope().sections.back()].dump;
    const std::vector<Cost> totals = sectionTotals(profile, slice.filter(), slice.metricIndex());
    std::vector<std::pair<Cost, std::size_t>> all;
    for (std::size_t index = 0; index < profile.sections.size(); ++index)
        if (profile.sections[index].dump == dump && !profile.sections[index].isSummary)
            all.emplace_back(-totals[index], index);
    std::ranges::sort(all);
    Chart chart{"Threads or processors of " + profile.dumps[dump].title};
    Cost whole = 0;
    for (const std::size_t index : dumpScope(profile, dump).sections)
        addTo(whole, totals[index]);
    for (const auto& [negated, index] : all | std::views::take(kMostBars)) {
        chart.bars.push_back(costBar(profile.sections[index].label, -negated, whole, slice.metric()));
        chart.bars.back().scope = sectionScope(profile, index);
    }
    return limited(chart, all.size());
}

Chart acrossDumps(const Slice& slice, FunctionId function, const std::string& name) {
    const Profile& profile = slice.profile();
    Chart chart{(slice.areTotalsEstimated() ? "Estimated total of " : "Total of ") + name + " in each dump"};
    for (std::size_t dump = profile.dumps.size() - std::min(profile.dumps.size(), kMostBars);
         dump < profile.dumps.size(); ++dump) {
        const Slice part =
            *narrowed(std::make_shared<Slice>(slice.sharedProfile(), dumpScope(profile, dump), slice.metricIndex()),
                      slice.filter());
        const FunctionCost* cost = part.costOf(function);
        // A dump without any calls, as most snapshots of a heap are, does not say that the function had nothing.
        const auto isNoCall = [&](const FunctionCost& row) { return isBookkeeping(part, row.function); };
        if (part.scope().sections.empty() ||
            (!cost && part.total() > 0 && std::ranges::all_of(part.functions(), isNoCall)))
            continue;
        chart.bars.push_back(costBar(std::to_string(dump + 1) + " · " + profile.dumps[dump].title,
                                     cost ? cost->shownTotal() : 0, part.total(), slice.metric()));
        chart.bars.back().scope = part.scope();
    }
    return limited(chart, profile.dumps.size());
}

Chart buckets(const Slice& slice, FunctionId function, const std::string& name) {
    const auto found = slice.profile().details.find(function);
    if (found == slice.profile().details.end() || found->second.buckets.empty())
        return {"The file has no hits by place for " + name + ". Select another function."};
    const auto& all = found->second.buckets;
    Chart chart{"Hits by place in " + name + ", in the whole file"};
    Count whole = 0;
    for (const auto& [place, hits] : all)
        addTo(whole, hits);
    for (const auto& [place, hits] : all | std::views::take(kMostBars)) {
        chart.bars.push_back(costBar(place, hits, whole, {}));
        chart.bars.back().function = function;
    }
    return limited(chart, all.size());
}

} // namespace

bool hasChart(const Profile& profile, ChartKind kind) {
    switch (kind) {
    case ChartKind::Modules:
        return hasModules(profile.functions);
    case ChartKind::Sections:
        return profile.sections.size() > profile.dumps.size();
    case ChartKind::AcrossDumps:
        return profile.dumps.size() > 1;
    case ChartKind::Buckets:
        return std::ranges::any_of(profile.details, [](const auto& entry) { return !entry.second.buckets.empty(); });
    default:
        return true;
    }
}

Chart chartOf(ChartKind kind, const Slice& slice, FunctionId function) {
    if (kind == ChartKind::Sections && !slice.scope().sections.empty())
        return sections(slice);
    if (slice.functions().empty())
        return {"There is no cost to chart. Choose another thread or metric."};
    if (kind == ChartKind::TopFunctions || kind == ChartKind::Modules)
        return kind == ChartKind::Modules ? modules(slice) : topFunctions(slice);
    if (function == kNoFunction || function == kProgramFunction)
        function = std::ranges::max(slice.functions(), {}, &FunctionCost::self).function;
    const std::string name = shorten(slice.names().name(function), Shortening::OneScope);
    return kind == ChartKind::Buckets ? buckets(slice, function, name) : acrossDumps(slice, function, name);
}

Chart chartOf(const Comparison& comparison) {
    const Slice& after = *comparison.after;
    Chart chart{"Biggest changes in self cost"};
    for (const FunctionChange& row : comparison.rows) {
        const Cost change = verdictOnFunction(comparison, row.function, Part::Self).sureChange();
        if (change != 0 && change != kUnknown && chart.bars.size() < kTopBars &&
            !isSmallerCalls(after.names(), row.function))
            chart.bars.push_back({labelOf(after, row.function), formatChange(change, after.metric()),
                                  std::abs(static_cast<double>(change)), comparison.before->share(change),
                                  row.function});
    }
    return chart.bars.empty() ? Chart{"No function's self cost changed."} : chart;
}

} // namespace capview
