#include "model/profile/graph_sites.h"

#include <algorithm>

namespace capview {
namespace {

using Kind = SiteLog::Entry::Kind;

void addCosts(std::vector<Cost>& sums, std::span<const Cost> costs, const GraphSites& sites) {
    sums.resize(sites.columns.size());
    for (std::size_t metric = 0; metric < sums.size(); ++metric)
        if (const auto [column, exponent] = sites.columns[metric]; column < costs.size())
            addTo(sums[metric], exponent == 0 ? costs[column] : shifted(costs[column], exponent));
}

void addEntry(FunctionSites& sum, const SiteLog::Entry& entry, const Section& section, SiteDetail detail) {
    CodePlace place = entry.place;
    if (detail == SiteDetail::Lines)
        place.address = 0;
    if (entry.kind == Kind::Jump) {
        if (detail == SiteDetail::Instructions) {
            FunctionSites::Jump& jump = sum.jumps[{place, entry.target}];
            addOrUnknown(jump.taken, entry.count);
            addOrUnknown(jump.reached, entry.reached);
        }
        return;
    }
    FunctionSites::Costs& costs = sum.costs[place];
    addCosts(costs.self, entry.kind == Kind::Self ? entry.costs : std::span<const Cost>(), section.graphSites);
    addCosts(costs.total, entry.costs, section.graphSites);
    if (entry.kind == Kind::Call) {
        FunctionSites::Call& call = sum.calls[{place, section.graph.function[entry.callee]}];
        addOrUnknown(call.calls, entry.count);
        addCosts(call.costs, entry.costs, section.graphSites);
    }
}

/// Calls that recurse count the same cost at every level. Negative costs leave nothing to go by.
void bound(FunctionSites& sum, std::size_t metric, Cost functionTotal) {
    const auto isNegative = [&](const auto& site) {
        return site.second.self[metric] < 0 || site.second.total[metric] < site.second.self[metric];
    };
    if (std::ranges::any_of(sum.costs, isNegative))
        return;
    for (auto& [place, costs] : sum.costs)
        costs.total[metric] = std::max(costs.self[metric], std::min(costs.total[metric], functionTotal));
    for (auto& [key, call] : sum.calls)
        call.costs[metric] = std::min(call.costs[metric], functionTotal);
}

} // namespace

FunctionSites sitesOf(const Profile& profile, std::span<const std::size_t> sections, FunctionId function,
                      SiteDetail detail, Progress& progress) {
    FunctionSites sum;
    std::vector<Cost> totals(profile.metrics.size());
    for (const std::size_t index : sections) {
        const Section& section = profile.sections[index];
        const CallGraph& graph = section.graph;
        const auto row = static_cast<GraphRow>(std::ranges::find(graph.function, function) - graph.function.begin());
        if (!section.graphSites || row == graph.size())
            continue;
        for (std::size_t metric = 0; metric < totals.size(); ++metric)
            addTo(totals[metric], graph.costs[metric].total[row]);
        section.graphSites.read(progress)->forEach(row, [&](const SiteLog::Entry& entry) {
            progress.throwIfCancelled();
            addEntry(sum, entry, section, detail);
        });
    }
    for (std::size_t metric = 0; metric < totals.size(); ++metric)
        bound(sum, metric, totals[metric]);
    return sum;
}

} // namespace capview
