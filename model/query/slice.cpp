#include "model/query/slice.h"

#include "model/profile/graph_builder.h"
#include "model/query/tree_union.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

constexpr std::uint32_t kNoRow = ~0U;

bool refersToNodes(const Section& section) {
    return section.samples.size() > 0 || section.sitePaths.size() > 0 || !section.spans.byDepth.empty() ||
           !section.slowestCalls.empty();
}

} // namespace

Slice::Slice(SharedProfile profile, Scope scope, std::size_t metric, ChildOrder order)
    : profile_(std::move(profile)), scope_(std::move(scope)), order_(order) {
    setMetric(metric);
    calls_->hasGraph = profile_->shape != Shape::Tree;
    if (!calls_->hasGraph && scope_.sections.size() == 1)
        calls_->sectionTree = &profile_->sections[scope_.sections.front()].tree;
}

Slice::Slice(const SharedSlice& source, Reshaped reshaped, std::shared_ptr<const Transform> transform)
    : Slice(*source) {
    calls_ = std::make_shared<Calls>();
    figures_ = std::make_shared<Figures>();
    calls_->isDerived = true;
    calls_->source = source;
    calls_->transform = std::move(transform);
    calls_->places = std::move(reshaped.places);
    calls_->tree.get([&] { return std::move(reshaped.tree); });
}

Slice::Slice(const SharedSlice& whole, Reshaped kept, Filter filter) : Slice(whole, std::move(kept)) {
    filter_ = std::move(filter);
    for (const CostColumns& costs : tree().costs)
        filteredTotals_.push_back(costs.total[kRoot]);
    setMetric(metric_);
}

Slice::Slice(const Slice& source, Estimate estimate)
    : Slice(source.profile_, source.scope_, source.metric_, source.order_) {
    mergedGraph_ = source.mergedGraph_;
    calls_->isDerived = estimate.focus.has_value();
    calls_->estimate = std::move(estimate);
}

Slice::Slice(SharedProfile profile, Scope scope, Contents contents)
    : profile_(std::move(profile)), scope_(std::move(scope)), total_(contents.total), shareBase_(total_) {
    calls_->isDerived = calls_->isInOrder = true;
    calls_->hasGraph = contents.graph.has_value();
    if (contents.graph)
        calls_->graph.get([&] { return std::move(*contents.graph); });
    calls_->tree.get([&] { return std::move(contents.tree); });
    figures_->list.get([&] { return listOf(std::move(contents.functions)); });
}

void Slice::setMetric(std::size_t metric) {
    metric_ = metric;
    total_ = shareBase_ = 0;
    for (const std::size_t index : scope_.sections) {
        const Section& section = profile_->sections[index];
        const Cost total = section.total(metric);
        addTo(total_, total);
        addTo(shareBase_, section.shareBases.empty() ? total : section.shareBases[metric]);
    }
    if (!filteredTotals_.empty())
        total_ = shareBase_ = filteredTotals_[metric];
    if (hasSharesOfFocus_)
        shareBase_ = costs().total[kRoot];
}

Cost Slice::totalIn(std::size_t metric) const {
    if (metric == metric_)
        return total_;
    return filteredTotals_.empty() ? totalOf(*profile_, scope_, metric) : filteredTotals_[metric];
}

Slice Slice::inMetric(std::size_t metric) const {
    Slice other = *this;
    if (metric == metric_)
        return other;
    other.setMetric(metric);
    other.figures_ = std::make_shared<Figures>();
    return isTreeEstimated() ? Slice(other, Estimate{}) : other;
}

Slice Slice::inOrder(ChildOrder order) const {
    Slice other = *this;
    other.order_ = order;
    return other;
}

Slice Slice::withSharesOfFocus() const {
    Slice other = *this;
    other.hasSharesOfFocus_ = true;
    other.shareBase_ = costs().total[kRoot];
    return other;
}

bool Slice::hasCalls() const {
    if (!filter_.isEmpty())
        return !tree().calls.empty();
    return std::ranges::any_of(scope_.sections, [&](std::size_t index) {
        const Section& section = profile_->sections[index];
        return !section.tree.calls.empty() || !section.graph.calls.empty();
    });
}

bool Slice::hasCallLengths() const {
    return metric_ == 0 && !estimate().focus &&
           std::ranges::any_of(sectionTrees(), [](const CallTree* tree) { return !tree->lengths.empty(); });
}

bool Slice::hasSpreads() const {
    return metric_ == 0 && !estimate().focus &&
           std::ranges::any_of(sectionTrees(), [](const CallTree* tree) { return !tree->spreads.empty(); });
}

std::vector<const CallTree*> Slice::sectionTrees() const {
    if (isDerived())
        return {&tree()};
    std::vector<const CallTree*> trees;
    trees.reserve(scope_.sections.size());
    for (const std::size_t section : scope_.sections)
        trees.push_back(&profile_->sections[section].tree);
    return trees;
}

std::vector<const CallTree*> Slice::treeParts() const {
    return graph() ? std::vector{&tree()} : sectionTrees();
}

CallTree Slice::buildTree() const {
    if (isTreeEstimated())
        return estimatedTree(wholeGraph(), names(), metric_, estimate());
    if (profile_->shape == Shape::Flat)
        return moduleTree(wholeGraph(), names());

    std::vector<Layer> layers;
    for (const CallTree* tree : sectionTrees())
        layers.push_back({tree});
    CallTree merged = unitedShape(layers, names().size(), ChildOrder::ByCall);
    Columns columns{profile_->metrics.size(), hasCalls()};
    for (const Layer& layer : layers) {
        columns.callLengths |= layer.tree->columns().callLengths;
        columns.spreads |= layer.tree->columns().spreads;
    }
    addFigures(merged, layers, columns);
    calls_->sectionPlaces.resize(layers.size());
    for (std::size_t part = 0; part < layers.size(); ++part)
        if (refersToNodes(profile_->sections[scope_.sections[part]]))
            calls_->sectionPlaces[part] = std::move(layers[part].places);
    return merged;
}

std::span<const NodeId> Slice::sectionPlaces(std::size_t part) const {
    tree();
    return part < calls_->sectionPlaces.size() ? calls_->sectionPlaces[part] : std::span<const NodeId>();
}

std::vector<NodeId> Slice::placesFrom(std::size_t part) const {
    const Section& section = profile_->sections[scope_.sections[part]];
    if (!refersToNodes(section))
        return {};
    if (source()) {
        std::vector<NodeId> nodes = source()->placesFrom(part);
        for (NodeId& node : nodes)
            node = node == kNoNode ? kNoNode : places()[node];
        return nodes;
    }
    if (!calls_->sectionTree)
        return {sectionPlaces(part).begin(), sectionPlaces(part).end()};
    std::vector<NodeId> nodes(section.tree.size());
    std::iota(nodes.begin(), nodes.end(), kRoot);
    return nodes;
}

const CallTree& Slice::tree() const {
    return calls_->sectionTree ? *calls_->sectionTree : calls_->tree.get([this] { return buildTree(); });
}

const TreeOrder& Slice::order() const {
    // An estimate has no order of calls.
    if (calls_->isInOrder || (order_ == ChildOrder::ByCall && !isTreeEstimated()))
        return figures_->byCall.get([this] { return TreeOrder(tree()); });
    return figures_->byCost.get([this] { return TreeOrder(tree(), costs().total); });
}

const CallGraph& Slice::wholeGraph() const {
    if (scope_.sections.size() == 1)
        return profile_->sections[scope_.sections.front()].graph;
    return mergedGraph_->get([this] {
        std::vector<const CallGraph*> graphs;
        graphs.reserve(scope_.sections.size());
        for (const std::size_t section : scope_.sections)
            graphs.push_back(&profile_->sections[section].graph);
        return mergedGraph(graphs, {profile_->metrics.size(), hasCalls()});
    });
}

const CallGraph* Slice::graph() const {
    if (!calls_->hasGraph)
        return nullptr;
    if (!isDerived())
        return &wholeGraph();
    return &calls_->graph.get(
        [this] { return graphWithin(*estimate().focus, wholeGraph(), GraphIndex(wholeGraph()), metric_); });
}

std::string_view Slice::totalsCaveat() const {
    if (areTotalsEstimated())
        return "Totals are estimates: each function's cost is shared among its callers by their number of calls.";
    if (graph() && graph()->accuracy == TotalsAccuracy::BoundedInCycles)
        return "The totals of functions that call each other in a cycle are upper bounds.";
    return {};
}

Slice::List Slice::listOf(std::vector<FunctionCost> rows) const {
    // The modules in a flat profile's tree are only headings.
    if (profile_->shape == Shape::Flat && !graph())
        std::erase_if(rows, [](const FunctionCost& row) { return row.self == 0 && row.calls == kUnknown; });
    std::vector<std::uint32_t> rowOfFunction(names().size(), kNoRow);
    for (std::uint32_t row = 0; row < rows.size(); ++row)
        rowOfFunction[rows[row].function] = row;
    return {std::move(rows), std::move(rowOfFunction)};
}

const Slice::List& Slice::list() const {
    return figures_->list.get([this] {
        return listOf(graph() ? functionCosts(*graph(), metric_) : functionCosts(sectionTrees(), names(), metric_));
    });
}

const FunctionCost* Slice::costOf(FunctionId function) const {
    const auto& [rows, rowOfFunction] = list();
    return function < rowOfFunction.size() && rowOfFunction[function] != kNoRow ? &rows[rowOfFunction[function]]
                                                                                : nullptr;
}

const Slice::FunctionNodes& Slice::nodesOf(FunctionId function) const {
    return figures_->nodes.get([this] {
        const CallTree& calls = tree();
        const std::vector<Cost>& total = costs().total;
        std::vector<FunctionNodes> all(names().size());
        std::vector<Cost> greatest(all.size());
        for (NodeId node = kRoot; node < calls.size(); stopIfCancelled(++node)) {
            FunctionNodes& nodes = all[calls.function[node]];
            if (Cost& most = greatest[calls.function[node]]; nodes.heaviest == kNoNode || total[node] > most) {
                nodes.heaviest = node;
                most = total[node];
            }
            nodes.isCalled |= calls.depth[node] > 1;
        }
        return all;
    })[function];
}

std::string_view Slice::nameOf(NodeId node) const {
    return nameOfFunction(node == kRoot ? kProgramFunction : tree().function[node]);
}

std::string_view Slice::nameOfFunction(FunctionId function) const {
    if (function != kProgramFunction || scope_.sections.empty())
        return names().name(function);
    const auto programOf = [&](std::size_t section) -> const std::string& {
        return profile_->dumps[profile_->sections[section].dump].program;
    };
    const std::string& program = programOf(scope_.sections.front());
    const bool oneProgram =
        std::ranges::all_of(scope_.sections, [&](std::size_t section) { return programOf(section) == program; });
    return oneProgram ? std::string_view(program) : "All programs";
}

} // namespace capview
