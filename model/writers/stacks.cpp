#include "model/writers/stacks.h"

#include "model/base/error.h"
#include "model/io/quoting.h"

#include <algorithm>
#include <numeric>

namespace capview {

std::vector<Cost> stackWeights(const CallTree& tree, std::size_t metric) {
    const CostColumns& costs = tree.costs[metric];
    if (hasNegative(costs.self))
        return costs.self;
    // Each node's total, until its children have taken theirs from it.
    std::vector<Cost> weights = costs.total;
    for (NodeId node = kRoot; node < tree.size(); ++node) {
        for (const NodeId child : tree.children(node))
            addTo(weights[node], -weights[child]);
        for (const NodeId child : tree.children(node)) {
            const Cost excess = std::max<Cost>(0, std::min(-weights[node], weights[child]));
            weights[child] -= excess;
            weights[node] += excess;
        }
    }
    return weights;
}

std::vector<Cost> wholeNumbers(std::vector<Cost> costs, int decimals) {
    Cost sum = 0, given = 0;
    for (Cost& cost : costs) {
        addTo(sum, cost);
        cost = shifted(sum, -decimals) - given;
        given += cost;
    }
    return costs;
}

bool hasNegative(std::span<const Cost> costs) {
    return std::ranges::any_of(costs, [](Cost cost) { return cost < 0; });
}

void refuseNegative(std::span<const Cost> costs, std::string_view format) {
    if (hasNegative(costs))
        throw Error("the profile has negative costs, which " + std::string(format) +
                    " cannot hold; .cap, pprof and folded stacks can");
}

std::uint64_t framesIn(const CallTree& tree) {
    return std::accumulate(tree.depth.begin(), tree.depth.end(), std::uint64_t{0});
}

std::vector<std::size_t> knownMetrics(const Slice& slice) {
    if (slice.isListEstimated())
        return {slice.metricIndex()};
    std::vector<std::size_t> metrics(slice.profile().metrics.size());
    std::iota(metrics.begin(), metrics.end(), 0);
    return metrics;
}

void forEachThread(const Slice& slice, const std::function<void(const Slice&)>& visit) {
    if (slice.isDerived() || slice.scope().sections.empty())
        return visit(slice);
    for (const std::size_t section : slice.scope().sections)
        visit({slice.sharedProfile(), sectionScope(slice.profile(), section), slice.metricIndex(), ChildOrder::ByCall});
}

std::string replacing(std::string_view text, std::string_view characters, char replacement) {
    std::string result = printable(text);
    std::ranges::replace_if(result, [&](char c) { return characters.find(c) != std::string_view::npos; }, replacement);
    return result;
}

} // namespace capview
