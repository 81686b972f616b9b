#pragma once

#include "model/io/json_place.h"
#include "model/profile/profile.h"
#include "model/profile/tree_builder.h"

namespace capview {

/// Stack frames that name their parents, and samples that name frames: V8's CPU profile, whole or in pieces.
struct V8Profile {
    struct Node {
        std::int64_t id = kUnknown, parent = kUnknown;
        FunctionId function = kNoFunction; ///< `kProgramFunction` for V8's own root.
        Count hits = 0;
    };

    std::vector<Node> nodes;
    std::vector<std::pair<std::int64_t, std::int64_t>> parentOfChild;
    std::vector<std::int64_t> samples; ///< Node ids.
    std::vector<Cost> gaps;            ///< Before each sample, in nanoseconds.

    bool empty() const { return nodes.empty() && samples.empty() && gaps.empty(); }
    /// Takes in the next piece, and leaves that empty.
    void append(V8Profile& piece);

    /// Each sample lasts until the next one.
    void addTimesTo(TreeBuilder& tree, std::size_t metric, Profile& profile) const;
    /// Counts the samples, or takes the nodes' hits if there are none.
    void addCountsTo(TreeBuilder& tree, std::size_t metric, Profile& profile) const;
};

/// Fills a `V8Profile` from places in a JSON document.
class V8Parser {
public:
    explicit V8Parser(FunctionTable& functions);

    /// The object at this place is a profile, or a piece of one.
    void attach(JsonPlace& place);
    /// What has been read so far.
    V8Profile& profile() { return profile_; }
    /// Keeps the nodes that a cut-off file left open.
    void closeNodes();

private:
    struct OpenNode {
        V8Profile::Node node;
        std::string name, url;
        std::int64_t line = -1, column = -1;
        std::vector<std::int64_t> children;
    };

    void attachFrame(JsonPlace& frame);
    void closeNode();

    FunctionTable& functions_;
    V8Profile profile_;
    JsonPlace node_, nestedNode_;
    std::vector<OpenNode> open_;
};

} // namespace capview
