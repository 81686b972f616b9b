#pragma once

#include "model/profile/profile.h"
#include "model/profile/tree_builder.h"

namespace capview {

/// When a sample was taken and under which labels, as far as the input says.
struct Moment {
    Time time = kUnknown;
    LabelSetId labels = kNoLabels;
};

/// Builds a section's tree together with its samples, spans and site paths, which may all come in any order.
/// The ids that it hands out hold until `finish`.
class SectionBuilder {
public:
    /// A call path, with its sites if it has any.
    struct Call {
        NodeId node = kRoot;
        SitePathId sitePath = kNoSitePath;

        StackEnd end() const {
            return sitePath == kNoSitePath ? StackEnd::atNode(node) : StackEnd::atSitePath(sitePath);
        }
    };

    explicit SectionBuilder(Columns columns = {}) : tree_(columns) {}

    TreeBuilder& tree() { return tree_; }

    /// Finds or adds a call. `site` is the place in `function` that it had reached.
    Call child(Call parent, FunctionId function, SiteId site = kNoSite);
    /// Finds or adds a whole call path, outermost call first. There is a site for each function, or there are none.
    Call path(std::span<const FunctionId> functions, std::span<const SiteId> sites = {});

    /// Starts a sample. It is stored only if it has a time or labels.
    void addSample(Call call, Moment moment = {});
    /// Adds to the sample last started, and so to its node and its site.
    void addCost(std::size_t metric, Cost cost);
    /// Adds to a site alone, for an input that lists its lines apart from its samples.
    void addSiteCost(SitePathId sitePath, std::size_t metric, Cost cost);
    /// Notes when a call ran. Its cost is the caller's to add.
    void addSpan(const Span& span, std::size_t metric);
    /// Makes room for this many spans at each depth, and for their nodes.
    void expectSpans(std::span<const std::size_t> counts);

    /// Multiplies a metric's costs so far by `10^exponent`.
    void shift(std::size_t metric, int exponent);

    /// Ends the builder's use.
    void finish(Section& section);

private:
    struct FirstCallee {
        std::uint32_t callee = 0;
        SitePathId path = kNoSitePath;
    };

    /// As `child`, but a known site path comes without its node, which would be a wait for memory at every frame.
    Call step(Call parent, FunctionId function, SiteId site);
    Call withNode(Call call) const;
    void storeWeights();

    TreeBuilder tree_;

    SitePaths sitePaths_;
    /// As in the tree, the first callee is found without hashing.
    std::vector<FirstCallee> firstCallees_;
    /// By the caller's `StackEnd`, and the callee's site or function.
    IdIndex<IdPair, IdPair::Hash, limits::kNodes> laterCallees_;
    std::vector<Call> lastPath_;

    Samples samples_;
    Call sampled_;
    std::vector<Cost> weights_; ///< Of the sample last started, if that is stored.

    Spans spans_;
};

/// For an input in which no function has more than one site. Its site paths are then its call paths, so they are made
/// from the finished tree, which is much quicker than building both.
void addSitePathsOfTree(Section& section, const SiteTable& sites);

} // namespace capview
