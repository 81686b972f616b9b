#include "model/profile/profile.h"

#include "model/base/limits.h"
#include "model/profile/inlining.h"

#include <algorithm>

namespace capview {
namespace {

Metric::Kind likelyKind(const Profile& profile, const Metric& metric) {
    if (metric.unit == "bytes")
        return Metric::Kind::Bytes;
    if (!metric.isTime() && metric.unit != "samples" && metric.unit != "percent")
        return Metric::Kind::Events;
    const auto isNamed = [&](std::string_view word) { return metric.name.find(word) != std::string::npos; };
    return isNamed("cpu") || isNamed("CPU") || profile.shape == Shape::Flat ? Metric::Kind::Processor
                                                                            : Metric::Kind::Elapsed;
}

Metric::Method likelyMethod(const Metric& metric) {
    if (metric.sampleCounts || metric.unit == "samples")
        return Metric::Method::Sampled;
    return metric.isTime() ? Metric::Method::Timed : Metric::Method::Counted;
}

/// By the names of Go's, jemalloc's, Java's and Valgrind's heap profiles.
Metric::Memory likelyMemory(const Metric& metric) {
    const auto startsWith = [&](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](std::string_view start) { return metric.name.starts_with(start); });
    };
    if (metric.isTime())
        return Metric::Memory::Unstated;
    if (startsWith({"inuse_", "heap-live-", "heap-space", "curB"}) || metric.name == "objects" ||
        metric.name == "space")
        return Metric::Memory::InUse;
    return startsWith({"alloc", "totB"}) ? Metric::Memory::Allocated : Metric::Memory::Unstated;
}

} // namespace

Cost Section::total(std::size_t metric) const {
    if (graph.costs.empty())
        return tree.costs[metric].total[kRoot];
    Cost sum = 0;
    for (const Cost self : graph.costs[metric].self)
        addTo(sum, self);
    return sum;
}

void Section::fillMetrics(std::size_t metrics) {
    samples.weights.resize(samples.size() > 0 ? metrics : 0);
    for (EvenColumn<Cost>& weights : samples.weights)
        weights.append(0, samples.size() - weights.size());
    sitePaths.self.resize(sitePaths.size() > 0 ? metrics : 0);
    for (std::vector<Cost>& self : sitePaths.self)
        self.resize(sitePaths.size());
}

std::optional<std::size_t> Profile::metricNamed(std::string_view name) const {
    const auto found = std::ranges::find(metrics, name, &Metric::name);
    return found == metrics.end() ? std::nullopt : std::optional<std::size_t>(found - metrics.begin());
}

void Profile::addMetric(Metric metric) {
    if (metrics.size() >= limits::kMetrics)
        limits::refuse(limits::kMetrics, "metrics");
    metrics.push_back(std::move(metric));
}

Section& Profile::addSection(std::string name, std::string label) {
    limits::checkSections(sections.size() + 1);
    if (dumps.empty())
        dumps.emplace_back();
    return sections.emplace_back(Section{.name = std::move(name),
                                         .label = std::move(label),
                                         .dump = dumps.size() - 1,
                                         .tree = CallTree({.metrics = metrics.size()})});
}

void settle(Profile& profile) {
    profile.functions.nameModules();
    markRealCalls(profile);
    for (Section& section : profile.sections)
        section.fillMetrics(profile.metrics.size());
    for (std::size_t index = 0; index < profile.metrics.size(); ++index) {
        Metric& metric = profile.metrics[index];
        if (metric.kind == Metric::Kind::Unstated)
            metric.kind = likelyKind(profile, metric);
        if (metric.method == Metric::Method::Unstated)
            metric.method = likelyMethod(metric);
        if (metric.memory == Metric::Memory::Unstated)
            metric.memory = likelyMemory(metric);
        if (!metric.sampleCounts && metric.unit == "samples" && metric.decimals == 0)
            metric.sampleCounts = index;
    }

    if (profile.shape == Shape::Graph)
        profile.functions.intern({}, kSmallerCallsName);
    if (profile.shape != Shape::Flat)
        return;
    for (FunctionId function = profile.functions.size(); function-- > 1;)
        if (const std::string_view module = profile.functions.module(function); !module.empty())
            profile.functions.intern({}, module);
}

} // namespace capview
