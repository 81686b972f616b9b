#include "model/profile/stack_builder.h"

#include "model/base/background.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"

namespace capview {

void StackBuilder::addStack(std::size_t section, std::span<const FunctionId> functions) {
    constexpr std::size_t kBatchFrames = 128 << 10;
    limits::checkDepth(functions.size());
    if (filling_.functions.size() + filling_.costs.size() >= kBatchFrames) {
        waitForBuilding();
        std::swap(filling_, building_);
        built_ = inBackground([this] { build(building_); });
    }
    if (functions.empty())
        filling_.functions.push_back(profile_.functions.intern({}, kNoStackName));
    filling_.functions.insert(filling_.functions.end(), functions.begin(), functions.end());
    filling_.stacks.push_back({section, filling_.functions.size()});
}

void StackBuilder::waitForBuilding() {
    if (built_.valid())
        built_.get();
    scales_.resize(profile_.metrics.size());
    while (trees_.size() < profile_.sections.size())
        trees_.emplace_back(Columns{.metrics = scales_.size()});
    for (TreeBuilder& tree : trees_)
        while (tree.rows().costs.size() < scales_.size())
            tree.addMetric();
}

void StackBuilder::build(Batch& batch) {
    std::size_t start = 0;
    auto weight = batch.costs.begin();
    for (std::size_t index = 0; index < batch.stacks.size(); ++index) {
        const auto [section, end] = batch.stacks[index];
        const NodeId node = trees_[section].path(std::span(batch.functions).subspan(start, end - start));
        for (; weight != batch.costs.end() && weight->stack == index; ++weight)
            weigh(trees_[section], node, *weight);
        start = end;
    }
    batch.functions.clear();
    batch.stacks.clear();
    batch.costs.clear();
}

void StackBuilder::weigh(TreeBuilder& tree, NodeId node, const Batch::Weight& weight) {
    DecimalScale& scale = scales_[weight.metric];
    if (const int exponent = scale.admit(weight.cost))
        for (TreeBuilder& each : trees_)
            shiftAll(each.rows().costs[weight.metric].self, exponent);
    tree.addSelf(node, weight.metric, weight.cost.scaled(scale.decimals()));
}

void StackBuilder::finish() {
    waitForBuilding();
    build(filling_);
    parallelFor(trees_.size(), [&](std::size_t index) { profile_.sections[index].tree = trees_[index].finish(); });
    for (std::size_t metric = 0; metric < scales_.size(); ++metric)
        profile_.metrics[metric].decimals = scales_[metric].decimals();
}

} // namespace capview
