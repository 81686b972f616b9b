#pragma once

#include "model/base/latest_job.h"
#include "views/tree/box_tones.h"

namespace capview {

/// Which boxes of a scene's tree show, where, and in which colour. It never changes, so any thread may read it.
struct Arrangement {
    Scene scene;
    TreeLayout layout;
    std::shared_ptr<const BoxFills> fills;
    double coldBelow = 0; ///< In percent.
    NodeId markedEnd = kRoot;
};

/// Makes arrangements. All the work that grows with a tree is here. It uses no font or window, so it can run on any
/// thread, though on only one at a time.
class TreeArranger {
public:
    /// Takes another tree. It changes `expanded` in place; without that, only the program's box is open.
    void setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded = {});
    /// The same tree with another layout, font, colours, pruning or search.
    void setLook(const Scene& scene);

    /// Collapsing also lets the calls below share boxes again.
    void setExpanded(NodeId node, bool expanded);
    /// Expanding gives every call a box of its own.
    void setSubtreeExpanded(NodeId node, bool expanded);
    /// Leaves only the program's box open.
    void collapseAll();
    /// Gives each call in the node's run a box of its own.
    void openRun(NodeId node);
    /// Opens whatever keeps it from being named.
    void reveal(NodeId node);
    /// The way from the program to `end` is drawn heavier, and its names get the room they need.
    void markPath(NodeId end) { markedEnd_ = end; }
    /// Reveals and marks it.
    void showPath(NodeId end);

    /// Works out only what the edits since the last one have changed.
    std::shared_ptr<const Arrangement> arrange();

private:
    void prune();
    void findWarmCalls();
    void addFlags(NodeId node, std::uint8_t flags);
    const TreeLayout& layout();

    Scene scene_;
    const CallTree* tree_ = nullptr;
    std::shared_ptr<Expansion::Flags> expanded_;
    std::vector<NodeId> pruned_;
    WarmCalls warm_;
    NodeId markedEnd_ = kRoot;

    std::shared_ptr<TreeLayout::Spare> spare_ = makeLarge<TreeLayout::Spare>();
    TreeLayout layout_;
    bool isLaidOut_ = false;
    BoxTones tones_;
    std::shared_ptr<const BoxFills> fills_; ///< Null while they are out of date.
};

} // namespace capview
