#pragma once

#include "model/profile/decimal_scale.h"
#include "model/profile/profile.h"
#include "model/profile/section_builder.h"

#include <future>

namespace capview {

/// Builds a profile's sections from weighted stacks, on another core than the one that parses them.
class StackBuilder {
public:
    explicit StackBuilder(Profile& profile) : profile_(profile) {}

    /// Starts a sample, outermost call first. An empty stack counts under `kNoStackName`.
    /// There is a site for each function, or there are none.
    void addStack(std::size_t section, std::span<const FunctionId> functions, std::span<const SiteId> sites = {},
                  Moment moment = {});
    /// Adds to the sample last started. Metrics and sections may be added to the profile at any time.
    void addCost(std::size_t metric, const Decimal& cost) {
        filling_.costs.push_back(
            {cost, static_cast<std::uint32_t>(filling_.stacks.size() - 1), static_cast<std::uint32_t>(metric)});
    }
    /// Gives each section its tree, samples and site paths, and each metric its decimals.
    void finish();

private:
    struct Batch {
        struct Stack {
            std::size_t section, end, sitesEnd;
            Moment moment;
        };
        struct Weight {
            Decimal cost;
            std::uint32_t stack, metric;
        };
        std::vector<FunctionId> functions;
        std::vector<SiteId> sites;
        std::vector<Stack> stacks;
        std::vector<Weight> costs;
    };

    void waitForBuilding();
    void build(Batch& batch);
    void weigh(SectionBuilder& section, const Batch::Weight& weight);

    Profile& profile_;
    Batch filling_;
    // What the other core writes is kept off the cache lines of what this one does.
    alignas(128) Batch building_;
    std::vector<SectionBuilder> sections_;
    std::vector<DecimalScale> scales_;
    std::future<void> built_; ///< Last, so that it is waited for before the rest goes.
};

} // namespace capview
