#include "model/profile/combine.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/profile/decimal_scale.h"

#include <algorithm>

namespace capview {
namespace {

struct KeptMetric {
    std::size_t index;
    int decimals;
};

void keepMetrics(Profile& profile, const std::vector<KeptMetric>& kept) {
    const auto keep = [&]<typename Column>(std::vector<Column>& columns) {
        if (columns.empty())
            return;
        std::vector<Column> all = std::exchange(columns, {});
        for (const KeptMetric& metric : kept) {
            Column& column = columns.emplace_back(std::move(all[metric.index]));
            const int exponent = metric.decimals - profile.metrics[metric.index].decimals;
            if constexpr (std::is_same_v<Column, CostColumns>) {
                shiftAll(column.self, exponent);
                shiftAll(column.total, exponent);
            } else {
                shiftAll(column, exponent);
            }
        }
    };
    for (Section& section : profile.sections) {
        keep(section.tree.costs);
        keep(section.graph.costs);
        keep(section.graph.arcs.costs);
        keep(section.graph.arcs.everyLevel);
        if (kept.front().index != 0)
            section.tree.lengths.clear();
    }
    const std::vector<Metric> all = std::exchange(profile.metrics, {});
    const std::size_t oldDefault = std::exchange(profile.defaultMetric, 0);
    for (const KeptMetric& metric : kept) {
        if (metric.index == oldDefault)
            profile.defaultMetric = profile.metrics.size();
        profile.metrics.push_back({all[metric.index].name, all[metric.index].unit, metric.decimals});
    }
}

} // namespace

void Combiner::alignMetrics(Profile& profile, const std::string& fileName) {
    std::vector<KeptMetric> ours, theirs;
    const auto pair = [&](std::size_t our, std::size_t their) {
        const int decimals = std::max(whole_.metrics[our].decimals, profile.metrics[their].decimals);
        ours.push_back({our, decimals});
        theirs.push_back({their, decimals});
    };
    for (std::size_t our = 0; our < whole_.metrics.size(); ++our) {
        const auto their = std::ranges::find_if(profile.metrics, [&](const Metric& metric) {
            return metric.name == whole_.metrics[our].name && metric.unit == whole_.metrics[our].unit;
        });
        const std::size_t index = their - profile.metrics.begin();
        if (their != profile.metrics.end() && std::ranges::find(theirs, index, &KeptMetric::index) == theirs.end())
            pair(our, index);
    }
    const Metric& our = whole_.metrics[whole_.defaultMetric];
    const Metric& their = profile.metrics[profile.defaultMetric];
    if (ours.empty() && our.isTime() && their.isTime())
        pair(whole_.defaultMetric, profile.defaultMetric);
    if (ours.empty())
        throw Error(fileName + " measures " + their.name + " (" + their.unit + "), which cannot be added to " +
                    our.name + " (" + our.unit + ")");
    if (ours.size() < std::max(whole_.metrics.size(), profile.metrics.size()))
        whole_.notices.add(fileName + ": only the metrics that all files have are kept");
    keepMetrics(whole_, ours);
    keepMetrics(profile, theirs);
}

void Combiner::add(Profile profile, const std::string& fileName) {
    if (whole_.sections.empty()) {
        whole_.format = profile.format;
        whole_.shape = profile.shape;
        whole_.sectionKind = profile.sectionKind;
        whole_.metrics = profile.metrics;
        whole_.defaultMetric = profile.defaultMetric;
    } else if ((whole_.shape == Shape::Tree) != (profile.shape == Shape::Tree)) {
        throw Error(fileName + " cannot be merged with the files before it: only one of them has whole call paths");
    }
    alignMetrics(profile, fileName);
    whole_.shape = std::min(whole_.shape, profile.shape);
    if (whole_.format != profile.format)
        whole_.format = "mixed";
    limits::checkSections(whole_.sections.size() + profile.sections.size());

    const FunctionTable& names = profile.functions;
    std::vector<FunctionId> ids{kProgramFunction};
    for (FunctionId id = 1; id < names.size(); ++id)
        ids.push_back(whole_.functions.intern(names.module(id), names.linkerName(id), names.file(id)));
    for (Section& section : profile.sections) {
        for (std::vector<FunctionId>* column : {&section.tree.function, &section.graph.function})
            for (FunctionId& id : *column)
                id = ids[id];
        section.dump += whole_.dumps.size();
        whole_.sections.push_back(std::move(section));
    }
    std::ranges::move(profile.dumps, std::back_inserter(whole_.dumps));
    for (const std::string& notice : profile.notices.lines())
        whole_.notices.add(std::string(fileName).append(": ").append(notice));
}

} // namespace capview
