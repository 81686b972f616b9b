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
    const auto isAsItWas = [&](const KeptMetric& metric) {
        return &metric == &kept[metric.index] && metric.decimals == profile.metrics[metric.index].decimals;
    };
    if (kept.size() == profile.metrics.size() && std::ranges::all_of(kept, isAsItWas))
        return;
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
            } else if constexpr (std::is_same_v<Column, EvenColumn<Cost>>) {
                shiftAll(column.stored(), exponent);
            } else if constexpr (std::is_same_v<Column, GraphSites::Column>) {
                column.exponent += exponent;
            } else if constexpr (std::is_same_v<Column, Cost>) {
                column = shifted(column, exponent);
            } else {
                shiftAll(column, exponent);
            }
        }
    };
    const auto newIndex = [&](std::optional<std::size_t> old) -> std::optional<std::size_t> {
        const auto found = std::ranges::find_if(kept, [&](const KeptMetric& metric) { return metric.index == old; });
        return found == kept.end() ? std::nullopt : std::optional<std::size_t>(found - kept.begin());
    };
    for (Section& section : profile.sections) {
        keep(section.tree.costs);
        keep(section.graph.costs);
        keep(section.graph.arcs.costs);
        keep(section.graph.arcs.everyLevel);
        keep(section.samples.weights);
        keep(section.sitePaths.self);
        keep(section.graphSites.columns);
        keep(section.shareBases);
        if (const auto metric = newIndex(section.spans.metric))
            section.spans.metric = *metric;
        else
            section.spans = {};
        if (kept.front().index != 0) {
            section.tree.lengths.clear();
            section.tree.spreads.clear();
        }
    }

    const std::vector<Metric> all = std::exchange(profile.metrics, {});
    profile.defaultMetric = newIndex(profile.defaultMetric).value_or(0);
    for (const auto [index, decimals] : kept) {
        Metric& metric = profile.metrics.emplace_back(all[index]);
        metric.decimals = decimals;
        metric.sampleCounts = newIndex(metric.sampleCounts);
    }
}

/// Makes the sections of `part` speak of the functions, sites and labels of `whole`, which gets those that it lacks.
void translate(Profile& part, Profile& whole) {
    const std::vector<FunctionId> functions = whole.functions.internAll(part.functions);
    std::vector<SiteId> sites;
    for (SiteId id = 0; id < part.sites.size(); ++id) {
        Site site = part.sites[id];
        site.function = functions[site.function];
        site.file = whole.sites.internFile(part.sites.path(site.file));
        sites.push_back(whole.sites.intern(site));
    }
    std::vector<LabelSetId> labels;
    labels.reserve(part.labels.size());
    for (LabelSetId id = 0; id < part.labels.size(); ++id)
        labels.push_back(whole.labels.intern(part.labels[id]));

    const auto replace = [](std::vector<std::uint32_t>& column, const std::vector<std::uint32_t>& ids) {
        for (std::uint32_t& id : column)
            id = id < ids.size() ? ids[id] : id;
    };
    for (Section& section : part.sections) {
        replace(section.tree.function, functions);
        replace(section.graph.function, functions);
        replace(section.sitePaths.site, sites);
        replace(section.samples.labels.stored(), labels);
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
    whole_.paths.insert(whole_.paths.end(), profile.paths.begin(), profile.paths.end());
    whole_.shape = std::min(whole_.shape, profile.shape);
    if (whole_.format != profile.format)
        whole_.format = "mixed";
    limits::checkSections(whole_.sections.size() + profile.sections.size());

    translate(profile, whole_);
    for (Section& section : profile.sections) {
        section.dump += whole_.dumps.size();
        whole_.sections.push_back(std::move(section));
    }
    std::ranges::move(profile.dumps, std::back_inserter(whole_.dumps));
    whole_.hasContexts |= profile.hasContexts;
    whole_.notices.addAll(profile.notices, fileName);
}

Profile Combiner::finish() {
    settle(whole_);
    return std::move(whole_);
}

} // namespace capview
