#include "model/profile/profile.h"

#include "model/base/limits.h"

namespace capview {

Cost Section::total(std::size_t metric) const {
    if (graph.costs.empty())
        return tree.costs[metric].total[kRoot];
    Cost sum = 0;
    for (const Cost self : graph.costs[metric].self)
        addTo(sum, self);
    return sum;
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

void addTreeNames(Profile& profile) {
    if (profile.shape == Shape::Graph)
        profile.functions.intern({}, kSmallerCallsName);
    if (profile.shape != Shape::Flat)
        return;
    for (FunctionId function = profile.functions.size(); function-- > 1;)
        if (const std::string_view module = profile.functions.module(function); !module.empty())
            profile.functions.intern({}, module);
}

} // namespace capview
