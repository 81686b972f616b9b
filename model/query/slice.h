#pragma once

#include "model/query/function_costs.h"
#include "model/query/scope.h"
#include "model/query/tree_order.h"

#include <mutex>

namespace capview {

/// Some sections of a profile, as one, under one metric: what every view, analysis and report works from.
/// Its tree and its list are worked out when first asked for. It is safe to share between threads.
class Slice {
public:
    Slice(SharedProfile profile, Scope scope, std::size_t metric, ChildOrder order = ChildOrder::ByCost);
    /// `base` with another tree, which also gives the list. Shares keep the program time of `base`.
    Slice(const Slice& base, CallTree tree);

    /// All of a slice, worked out elsewhere.
    struct Contents {
        Cost total = 0;
        CallTree tree;
        std::vector<FunctionCost> functions;
        std::optional<CallGraph> graph;
    };
    /// Under the profile's first metric.
    Slice(SharedProfile profile, Scope scope, Contents contents);

    const SharedProfile& sharedProfile() const { return profile_; }
    const Profile& profile() const { return *profile_; }
    const FunctionTable& names() const { return profile_->functions; }
    const Scope& scope() const { return scope_; }
    ChildOrder order() const { return order_; }
    std::size_t metricIndex() const { return metric_; }
    const Metric& metric() const { return profile_->metrics[metric_]; }

    /// Program time: the base of every share, except in a file that holds a difference of two runs.
    Cost total() const { return total_; }
    Cost shareBase() const { return shareBase_; }
    Share share(Cost cost) const { return cost == kUnknown ? Share() : shareOf(cost, shareBase_); }
    /// Whether it was made from another slice, and so is more than the sum of its sections.
    bool isDerived() const { return isDerived_; }
    bool hasCalls() const;
    bool hasCallLengths() const;
    bool hasSpreads() const;
    bool isTreeEstimated() const { return profile_->shape == Shape::Graph; }
    bool isListEstimated() const { return isTreeEstimated() && !graph(); }
    /// Whether the list's totals are estimates, although its self costs and calls are the file's own.
    bool areTotalsEstimated() const { return graph() && graph()->accuracy == TotalsAccuracy::Estimated; }
    /// A sentence to show with the list if its totals are not all measured; otherwise empty.
    std::string_view totalsCaveat() const;

    /// An estimated tree has costs in the slice's own metric alone.
    const CallTree& tree() const;
    /// Trees that add up to `tree()` by call path, which spares making that one if they are the file's own.
    std::vector<const CallTree*> treeParts() const;
    const CostColumns& costs() const { return tree().costs[metric_]; }
    /// The file's own functions and arcs; null if the list comes from the tree.
    const CallGraph* graph() const;
    const std::vector<FunctionCost>& functions() const;
    /// Null if the function is not in the list.
    const FunctionCost* costOf(FunctionId function) const;

    /// The function's readable name, or the program's for the root.
    std::string_view nameOf(NodeId node) const;
    /// The same for a function, of which the root has `kProgramFunction`.
    std::string_view nameOfFunction(FunctionId function) const;

private:
    std::vector<const CallTree*> sectionTrees() const;
    CallTree buildTree() const;
    void setFunctions(std::vector<FunctionCost> rows) const;

    SharedProfile profile_;
    Scope scope_;
    std::size_t metric_;
    ChildOrder order_;
    Cost total_, shareBase_;
    bool isDerived_ = false;
    std::optional<CallGraph> givenGraph_;

    mutable std::once_flag treeBuilt_, graphMerged_, functionsBuilt_;
    mutable CallTree tree_;
    mutable CallGraph mergedGraph_;
    mutable std::vector<FunctionCost> functions_;
    mutable std::vector<std::uint32_t> rowOfFunction_;
};

using SharedSlice = std::shared_ptr<const Slice>;

} // namespace capview
