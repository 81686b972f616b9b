#include "model/profile/section_builder.h"

#include "model/profile/decimal_scale.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

void sortByTime(Samples& samples) {
    if (std::ranges::is_sorted(samples.time.stored()))
        return;
    std::vector<std::size_t> order(samples.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return samples.time[row]; });
    const auto arrange = [&]<typename Value>(std::vector<Value>& column) {
        if (column.size() == order.size())
            column = gathered(column, order);
    };
    arrange(samples.time.stored());
    arrange(samples.stack);
    arrange(samples.labels.stored());
    for (EvenColumn<Cost>& weights : samples.weights)
        arrange(weights.stored());
}

} // namespace

SectionBuilder::Call SectionBuilder::step(Call parent, FunctionId function, SiteId site) {
    if (site == kNoSite && parent.sitePath == kNoSitePath)
        return {tree_.child(parent.node, function)};
    const std::uint32_t callee = site == kNoSite ? ~function : site;
    const SitePathId next = sitePaths_.size();
    FirstCallee* const first = parent.sitePath == kNoSitePath ? nullptr : &firstCallees_[parent.sitePath];
    if (first && first->path == kNoSitePath) {
        *first = {callee, next};
    } else if (first && first->callee == callee) {
        return {kNoNode, first->path};
    } else if (const SitePathId found = laterCallees_.find({parent.end().bits(), callee}); found != kNoSitePath) {
        return {kNoNode, found};
    } else {
        laterCallees_.add({parent.end().bits(), callee}, next);
    }
    if (next >= limits::kNodes)
        limits::refuse(limits::kNodes, "call paths with lines");
    sitePaths_.caller.push_back(parent.sitePath);
    sitePaths_.site.push_back(site);
    sitePaths_.node.push_back(tree_.child(withNode(parent).node, function));
    firstCallees_.emplace_back();
    return {sitePaths_.node.back(), next};
}

SectionBuilder::Call SectionBuilder::withNode(Call call) const {
    return {call.node == kNoNode ? sitePaths_.node[call.sitePath] : call.node, call.sitePath};
}

SectionBuilder::Call SectionBuilder::child(Call parent, FunctionId function, SiteId site) {
    return withNode(step(parent, function, site));
}

SectionBuilder::Call SectionBuilder::path(std::span<const FunctionId> functions, std::span<const SiteId> sites) {
    if (sites.empty())
        return {tree_.path(functions)};
    // Neighbouring samples mostly share their outer calls.
    std::size_t shared = 0;
    while (shared < std::min(sites.size(), lastPath_.size()) && sites[shared] != kNoSite &&
           lastPath_[shared].sitePath != kNoSitePath && sitePaths_.site[lastPath_[shared].sitePath] == sites[shared])
        ++shared;
    lastPath_.resize(shared);
    for (std::size_t depth = shared; depth < sites.size(); ++depth)
        lastPath_.push_back(step(depth ? lastPath_.back() : Call{}, functions[depth], sites[depth]));
    return withNode(lastPath_.back());
}

void SectionBuilder::addSample(Call call, Moment moment) {
    storeWeights();
    sampled_ = call;
    if (moment.time == kUnknown && moment.labels == kNoLabels)
        return;
    samples_.time.append(moment.time);
    samples_.stack.push_back(call.end());
    samples_.labels.append(moment.labels);
    weights_.resize(std::max<std::size_t>(tree_.rows().costs.size(), 1));
}

void SectionBuilder::storeWeights() {
    samples_.weights.resize(std::max(samples_.weights.size(), weights_.size()));
    for (std::size_t metric = 0; metric < weights_.size(); ++metric) {
        EvenColumn<Cost>& column = samples_.weights[metric];
        column.append(0, samples_.size() - 1 - column.size());
        column.append(weights_[metric]);
    }
    weights_.clear();
}

void SectionBuilder::addCost(std::size_t metric, Cost cost) {
    tree_.addSelf(sampled_.node, metric, cost);
    if (sampled_.sitePath != kNoSitePath)
        addSiteCost(sampled_.sitePath, metric, cost);
    if (!weights_.empty()) {
        weights_.resize(std::max(weights_.size(), metric + 1));
        addTo(weights_[metric], cost);
    }
}

void SectionBuilder::addSiteCost(SitePathId sitePath, std::size_t metric, Cost cost) {
    if (metric >= sitePaths_.self.size())
        sitePaths_.self.resize(metric + 1);
    if (std::vector<Cost>& self = sitePaths_.self[metric]; sitePath >= self.size())
        self.resize(sitePaths_.size());
    addTo(sitePaths_.self[metric][sitePath], cost);
}

void SectionBuilder::addSpan(const Span& span, std::size_t metric) {
    const std::size_t depth = tree_.rows().depth[span.node];
    spans_.byDepth.resize(std::max(spans_.byDepth.size(), depth));
    spans_.byDepth[depth - 1].push_back(span);
    spans_.metric = metric;
}

void SectionBuilder::expectSpans(std::span<const std::size_t> counts) {
    spans_.byDepth.resize(std::max(spans_.byDepth.size(), counts.size()));
    for (std::size_t level = 0; level < counts.size(); ++level)
        spans_.byDepth[level].reserve(counts[level]);
    // Room that the tree does not use is never touched, and is given back at the end.
    constexpr std::size_t kMostNodes = 4 << 20;
    tree_.rows().reserve(std::min(std::reduce(counts.begin(), counts.end(), std::size_t{1}), kMostNodes));
}

void SectionBuilder::shift(std::size_t metric, int exponent) {
    shiftAll(tree_.rows().costs[metric].self, exponent);
    if (metric < sitePaths_.self.size())
        shiftAll(sitePaths_.self[metric], exponent);
    if (metric < samples_.weights.size())
        shiftAll(samples_.weights[metric].stored(), exponent);
    if (metric < weights_.size())
        weights_[metric] = shifted(weights_[metric], exponent);
}

void SectionBuilder::finish(Section& section) {
    storeWeights();
    laterCallees_ = {};
    firstCallees_ = decltype(firstCallees_)();
    std::vector<NodeId> places;
    section.tree = tree_.finish(&places);

    for (StackEnd& end : samples_.stack)
        if (end.sitePath() == kNoSitePath)
            end = StackEnd::atNode(places[end.node(sitePaths_)]);
    for (NodeId& node : sitePaths_.node)
        node = places[node];
    for (std::vector<Span>& level : spans_.byDepth) {
        for (Span& span : level)
            span.node = places[span.node];
        if (!std::ranges::is_sorted(level, {}, &Span::start))
            std::ranges::stable_sort(level, {}, &Span::start);
    }

    section.samples = std::move(samples_);
    section.sitePaths = std::move(sitePaths_);
    section.spans = std::move(spans_);
    section.fillMetrics(section.tree.costs.size());
    sortByTime(section.samples);
}

void addSitePathsOfTree(Section& section, const SiteTable& sites) {
    if (sites.size() == 0)
        return;
    std::vector<SiteId> siteOfFunction;
    for (SiteId site = 0; site < sites.size(); ++site) {
        siteOfFunction.resize(std::max<std::size_t>(siteOfFunction.size(), sites[site].function + 1), kNoSite);
        siteOfFunction[sites[site].function] = site;
    }
    // The root has no path.
    const auto pathOf = [](NodeId node) { return node == kRoot ? kNoSitePath : node - 1; };
    const CallTree& tree = section.tree;
    SitePaths& paths = section.sitePaths;
    for (std::vector<std::uint32_t>* column : {&paths.caller, &paths.site, &paths.node})
        column->reserve(tree.size());
    for (NodeId node = 1; node < tree.size(); ++node) {
        paths.caller.push_back(pathOf(tree.parent[node]));
        paths.site.push_back(tree.function[node] < siteOfFunction.size() ? siteOfFunction[tree.function[node]]
                                                                         : kNoSite);
        paths.node.push_back(node);
    }
    for (const CostColumns& costs : tree.costs)
        paths.self.emplace_back(costs.self.begin() + 1, costs.self.end());
    for (StackEnd& end : section.samples.stack)
        end = StackEnd::atSitePath(pathOf(end.node(paths)));
}

} // namespace capview
