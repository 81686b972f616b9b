#pragma once

#include "model/base/lazy.h"
#include "model/query/filter.h"
#include "model/query/function_costs.h"
#include "model/query/graph_trees.h"
#include "model/query/reshaping.h"
#include "model/query/scope.h"
#include "model/query/tree_order.h"

namespace capview {

class Slice;
struct Transform;
using SharedSlice = std::shared_ptr<const Slice>;

/// What a stage of a query gives, and what every view, analysis and report works from: some sections of a profile, as
/// one, under one metric. Its tree, list and order are worked out when first asked for. Copies share them, and it is
/// safe to share between threads.
class Slice {
public:
    Slice(SharedProfile profile, Scope scope, std::size_t metric, ChildOrder order = ChildOrder::ByCost);

    /// `source` with another tree, which also gives the list. Shares keep the program time of `source`.
    Slice(const SharedSlice& source, Reshaped reshaped, std::shared_ptr<const Transform> transform = {});
    /// What a filter keeps of a scope. That is its program time from here on.
    Slice(const SharedSlice& whole, Reshaped kept, Filter filter);
    /// The graph of `source`, whose tree is estimated, with another estimate.
    Slice(const Slice& source, Estimate estimate);

    /// All of a slice, worked out elsewhere.
    struct Contents {
        Cost total = 0;
        CallTree tree; ///< In the order in which it is to be shown.
        std::vector<FunctionCost> functions;
        std::optional<CallGraph> graph;
    };
    /// Under the profile's first metric.
    Slice(SharedProfile profile, Scope scope, Contents contents);

    /// The same calls under another metric. A slice whose list is estimated knows only its own.
    Slice inMetric(std::size_t metric) const;
    Slice inOrder(ChildOrder order) const;
    /// The same with shares of the cost that is in view, as they are shown after a focus.
    Slice withSharesOfFocus() const;

    const SharedProfile& sharedProfile() const { return profile_; }
    const Profile& profile() const { return *profile_; }
    const FunctionTable& names() const { return profile_->functions; }
    const Scope& scope() const { return scope_; }
    const Filter& filter() const { return filter_; }
    ChildOrder childOrder() const { return order_; }

    std::size_t metricIndex() const { return metric_; }
    const Metric& metric() const { return profile_->metrics[metric_]; }

    /// Program time. It is the base of shares, except after a focus and in a file that holds a difference of two runs.
    Cost total() const { return total_; }
    Cost totalIn(std::size_t metric) const;
    Cost shareBase() const { return shareBase_; }
    bool hasSharesOfFocus() const { return hasSharesOfFocus_; }
    /// What shares are of, in a word.
    std::string baseName() const { return hasSharesOfFocus_ ? "focus" : "program"; }
    Share share(Cost cost) const { return cost == kUnknown ? Share() : shareOf(cost, shareBase_); }

    /// Whether it was made from another slice, and so is more than the sum of its sections.
    bool isDerived() const { return calls_->isDerived; }
    /// If its tree was made from another's: that slice, the transform, and where each node of that tree went.
    const SharedSlice& source() const { return calls_->source; }
    const Transform* transform() const { return calls_->transform.get(); }
    std::span<const NodeId> places() const { return calls_->places; }
    /// For a scope's own slice: where each node of `scope().sections[part]` went. Empty if it is the only section, or
    /// has nothing beside its tree.
    std::span<const NodeId> sectionPlaces(std::size_t part) const;
    /// For any stage: the node that has the self cost of each node of that section now, or `kNoNode`. Empty if the
    /// section has no samples, spans, slowest calls or site paths, and in a comparison.
    std::vector<NodeId> placesFrom(std::size_t part) const;
    bool sharesTreeWith(const Slice& other) const { return calls_ == other.calls_; }
    const Estimate& estimate() const { return calls_->estimate; }

    bool hasCalls() const;
    bool hasCallLengths() const;
    bool hasSpreads() const;
    bool isTreeEstimated() const { return profile_->shape == Shape::Graph; }
    bool isListEstimated() const { return isTreeEstimated() && (estimate().focus || !graph()); }
    /// Whether the list's totals are estimates, although its self costs and calls are the file's own.
    bool areTotalsEstimated() const {
        return !isListEstimated() && graph() && graph()->accuracy == TotalsAccuracy::Estimated;
    }
    /// A sentence to show with the list if its totals are not all measured; otherwise empty.
    std::string_view totalsCaveat() const;

    /// With siblings as the file has them. An estimated tree has costs in the slice's own metric alone.
    const CallTree& tree() const;
    /// The order in which to show the tree.
    const TreeOrder& order() const;
    /// Trees that add up to `tree()` by call path, which spares making that one if they are the file's own.
    std::vector<const CallTree*> treeParts() const;
    const CostColumns& costs() const { return tree().costs[metric_]; }

    /// The functions and arcs that give the list; null if that comes from the tree.
    const CallGraph* graph() const;
    /// The file's own graph, whatever the focus. Not for `Shape::Tree`.
    const CallGraph& wholeGraph() const;

    const std::vector<FunctionCost>& functions() const { return list().rows; }
    /// Before it is shared: gives it a list in place of its tree's.
    void setFunctions(std::vector<FunctionCost> rows) {
        figures_->list.get([&] { return listOf(std::move(rows)); });
    }
    /// Null if the function is not in the list.
    const FunctionCost* costOf(FunctionId function) const;

    struct FunctionNodes {
        NodeId heaviest = kNoNode; ///< The first of those with the greatest total.
        bool isCalled = false;     ///< By a function, and not only as an outermost call.
    };
    const FunctionNodes& nodesOf(FunctionId function) const;

    /// The function's readable name, or the program's for the root.
    std::string_view nameOf(NodeId node) const;
    /// The same for a function, of which the root has `kProgramFunction`.
    std::string_view nameOfFunction(FunctionId function) const;

private:
    /// What stays the same under every metric, unless the tree is estimated.
    struct Calls {
        bool isDerived = false, hasGraph = false, isInOrder = false;
        SharedSlice source;
        std::shared_ptr<const Transform> transform;
        std::vector<NodeId> places;
        std::vector<std::vector<NodeId>> sectionPlaces; ///< Made with `tree`.
        Estimate estimate;
        const CallTree* sectionTree = nullptr; ///< In place of `tree`, for a single section.
        Lazy<CallTree> tree;
        Lazy<CallGraph> graph;
    };
    struct List {
        std::vector<FunctionCost> rows;
        std::vector<std::uint32_t> rowOfFunction;
    };
    /// What stays the same in every order.
    struct Figures {
        Lazy<List> list;
        Lazy<std::vector<FunctionNodes>> nodes;
        Lazy<TreeOrder> byCost, byCall;
    };

    void setMetric(std::size_t metric);
    std::vector<const CallTree*> sectionTrees() const;
    CallTree buildTree() const;
    const List& list() const;
    List listOf(std::vector<FunctionCost> rows) const;

    SharedProfile profile_;
    Scope scope_;
    Filter filter_;
    std::vector<Cost> filteredTotals_; ///< By metric; empty without a filter.
    std::size_t metric_ = 0;
    ChildOrder order_ = ChildOrder::ByCost;
    Cost total_ = 0, shareBase_ = 0;
    bool hasSharesOfFocus_ = false;
    std::shared_ptr<Lazy<CallGraph>> mergedGraph_ = std::make_shared<Lazy<CallGraph>>();
    std::shared_ptr<Calls> calls_ = std::make_shared<Calls>();
    std::shared_ptr<Figures> figures_ = std::make_shared<Figures>();
};

} // namespace capview
