#include "model/profile/profile.h"

#include "model/limits.h"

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

} // namespace capview
