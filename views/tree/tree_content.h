#pragma once

#include "views/state/expansion.h"
#include "views/state/scene.h"
#include "views/tree/tree_layout.h"

namespace capview {

/// Which boxes of a scene's tree show, and where. It needs no window.
class TreeContent {
public:
    /// Shows another tree. `expanded` is shared with whoever gives it; without it, only the program's box is open.
    void setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded = {});
    /// The same tree with other colours, pruning, search or selection.
    void setLook(const Scene& scene);

    const Scene& scene() const { return scene_; }
    const CallTree& tree() const { return *tree_; }
    bool isEmpty() const { return !tree_; }
    const TreeLayout& layout() const;
    /// Each node's fill, with those that a search dims as unknown.
    const std::vector<Tone>& tones() const;

    bool isCollapsed(NodeId node) const { return !(*expanded_)[node] && !tree_->isLeaf(node); }
    void setExpanded(NodeId node, bool expanded);
    void setSubtreeExpanded(NodeId node, bool expanded);
    /// Expands every ancestor.
    void reveal(NodeId node);
    /// The node itself or the nearest ancestor that shows.
    NodeId shownFor(NodeId node) const;

    /// The way from the program to `end` is drawn heavier.
    void markPath(NodeId end) { path_ = tree_->pathTo(end); }
    /// By depth.
    const std::vector<NodeId>& markedPath() const { return path_; }

private:
    void prune();

    Scene scene_;
    const CallTree* tree_ = nullptr;
    std::shared_ptr<Expansion::Flags> expanded_;
    std::vector<std::uint8_t> pruned_;
    std::vector<NodeId> path_;

    mutable TreeLayout layout_;
    mutable bool isLaidOut_ = false;
    mutable std::vector<Tone> tones_;
};

} // namespace capview
