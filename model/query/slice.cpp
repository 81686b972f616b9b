#include "model/query/slice.h"

#include "model/profile/graph_builder.h"
#include "model/query/graph_trees.h"
#include "model/query/tree_union.h"

#include <algorithm>

namespace capview {
namespace {

constexpr std::uint32_t kNoRow = ~0U;

} // namespace

Slice::Slice(SharedProfile profile, Scope scope, std::size_t metric, ChildOrder order)
    : profile_(std::move(profile)), scope_(std::move(scope)), metric_(metric), order_(order),
      total_(totalOf(*profile_, scope_, metric)), shareBase_(0) {
    for (const std::size_t index : scope_.sections) {
        const Section& section = profile_->sections[index];
        addTo(shareBase_, section.shareBases.empty() ? section.total(metric) : section.shareBases[metric]);
    }
}

Slice::Slice(const Slice& base, CallTree tree)
    : profile_(base.profile_), scope_(base.scope_), metric_(base.metric_), order_(base.order_), total_(base.total_),
      shareBase_(base.shareBase_), isDerived_(true) {
    std::call_once(treeBuilt_, [&] { tree_ = std::move(tree); });
}

Slice::Slice(SharedProfile profile, Scope scope, Contents contents)
    : profile_(std::move(profile)), scope_(std::move(scope)), metric_(0), order_(ChildOrder::ByCost),
      total_(contents.total), shareBase_(total_), isDerived_(true), givenGraph_(std::move(contents.graph)) {
    std::call_once(treeBuilt_, [&] { tree_ = std::move(contents.tree); });
    std::call_once(functionsBuilt_, [&] { setFunctions(std::move(contents.functions)); });
}

bool Slice::hasCalls() const {
    return std::ranges::any_of(scope_.sections, [&](std::size_t index) {
        const Section& section = profile_->sections[index];
        return !section.tree.calls.empty() || !section.graph.calls.empty();
    });
}

bool Slice::hasCallLengths() const {
    return metric_ == 0 &&
           std::ranges::any_of(sectionTrees(), [](const CallTree* tree) { return !tree->lengths.empty(); });
}

bool Slice::hasSpreads() const {
    return metric_ == 0 &&
           std::ranges::any_of(sectionTrees(), [](const CallTree* tree) { return !tree->spreads.empty(); });
}

std::vector<const CallTree*> Slice::sectionTrees() const {
    if (isDerived_)
        return {&tree_};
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
    const auto inOrder = [&](const CallTree& tree) {
        return order_ == ChildOrder::ByCost ? sortedByCost(tree, metric_) : tree;
    };
    if (graph())
        return isTreeEstimated() ? estimatedTree(*graph(), names(), metric_) : inOrder(moduleTree(*graph(), names()));
    std::vector<Layer> layers;
    for (const CallTree* tree : sectionTrees())
        layers.push_back({tree, metric_});
    if (layers.size() == 1)
        return inOrder(*layers.front().tree);
    CallTree merged = unitedShape(layers, names().size(), order_);
    addFigures(merged, layers, {profile_->metrics.size(), hasCalls(), hasCallLengths(), hasSpreads()});
    return merged;
}

const CallTree& Slice::tree() const {
    std::call_once(treeBuilt_, [this] { tree_ = buildTree(); });
    return tree_;
}

const CallGraph* Slice::graph() const {
    if (profile_->shape == Shape::Tree || isDerived_)
        return givenGraph_ ? &*givenGraph_ : nullptr;
    if (scope_.sections.size() == 1)
        return &profile_->sections[scope_.sections.front()].graph;
    std::call_once(graphMerged_, [this] {
        std::vector<const CallGraph*> graphs;
        graphs.reserve(scope_.sections.size());
        for (const std::size_t section : scope_.sections)
            graphs.push_back(&profile_->sections[section].graph);
        mergedGraph_ = mergedGraph(graphs, {profile_->metrics.size(), hasCalls()});
    });
    return &mergedGraph_;
}

std::string_view Slice::totalsCaveat() const {
    if (areTotalsEstimated())
        return "Totals are estimates: each function's cost is shared among its callers by their number of calls.";
    if (graph() && graph()->accuracy == TotalsAccuracy::BoundedInCycles)
        return "The totals of functions that call each other in a cycle are upper bounds.";
    return {};
}

void Slice::setFunctions(std::vector<FunctionCost> rows) const {
    functions_ = std::move(rows);
    // The modules in a flat profile's tree are only headings.
    if (profile_->shape == Shape::Flat && !graph())
        std::erase_if(functions_, [](const FunctionCost& row) { return row.self == 0 && row.calls == kUnknown; });
    rowOfFunction_.assign(names().size(), kNoRow);
    for (std::uint32_t row = 0; row < functions_.size(); ++row)
        rowOfFunction_[functions_[row].function] = row;
}

const std::vector<FunctionCost>& Slice::functions() const {
    std::call_once(functionsBuilt_, [this] {
        setFunctions(graph() ? functionCosts(*graph(), metric_) : functionCosts(sectionTrees(), names(), metric_));
    });
    return functions_;
}

const FunctionCost* Slice::costOf(FunctionId function) const {
    const std::vector<FunctionCost>& rows = functions();
    return function < rowOfFunction_.size() && rowOfFunction_[function] != kNoRow ? &rows[rowOfFunction_[function]]
                                                                                  : nullptr;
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
