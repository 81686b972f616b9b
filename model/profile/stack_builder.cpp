#include "model/profile/stack_builder.h"

#include "model/base/limits.h"
#include "model/base/parallel.h"

namespace capview {

void StackBuilder::addStack(std::size_t section, std::span<const FunctionId> functions, std::span<const SiteId> sites,
                            Moment moment) {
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
    filling_.sites.insert(filling_.sites.end(), sites.begin(), sites.end());
    filling_.stacks.push_back({section, filling_.functions.size(), filling_.sites.size(), moment});
}

void StackBuilder::waitForBuilding() {
    if (built_.valid())
        built_.get();
    scales_.resize(profile_.metrics.size());
    while (sections_.size() < profile_.sections.size())
        sections_.emplace_back(Columns{.metrics = scales_.size()});
    for (SectionBuilder& section : sections_)
        section.tree().rows().fillMetrics(scales_.size());
}

void StackBuilder::build(Batch& batch) {
    std::size_t start = 0, sitesStart = 0;
    auto weight = batch.costs.begin();
    for (std::size_t index = 0; index < batch.stacks.size(); ++index) {
        const Batch::Stack& stack = batch.stacks[index];
        SectionBuilder& section = sections_[stack.section];
        section.addSample(section.path(std::span(batch.functions).subspan(start, stack.end - start),
                                       std::span(batch.sites).subspan(sitesStart, stack.sitesEnd - sitesStart)),
                          stack.moment);
        for (; weight != batch.costs.end() && weight->stack == index; ++weight)
            weigh(section, *weight);
        start = stack.end;
        sitesStart = stack.sitesEnd;
    }
    batch.functions.clear();
    batch.sites.clear();
    batch.stacks.clear();
    batch.costs.clear();
}

void StackBuilder::weigh(SectionBuilder& section, const Batch::Weight& weight) {
    DecimalScale& scale = scales_[weight.metric];
    if (const int exponent = scale.admit(weight.cost))
        for (SectionBuilder& each : sections_)
            each.shift(weight.metric, exponent);
    section.addCost(weight.metric, weight.cost.scaled(scale.decimals()));
}

void StackBuilder::finish() {
    waitForBuilding();
    build(filling_);
    parallelFor(sections_.size(), [&](std::size_t index) { sections_[index].finish(profile_.sections[index]); });
    for (std::size_t metric = 0; metric < scales_.size(); ++metric)
        profile_.metrics[metric].decimals = scales_[metric].decimals();
}

} // namespace capview
