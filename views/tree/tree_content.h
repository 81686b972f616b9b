#pragma once

#include "views/tree/box_names.h"
#include "views/tree/box_tones.h"
#include "views/tree/tree_layout.h"

namespace capview {

/// Which boxes of a scene's tree show, and where. It needs no window.
class TreeContent {
public:
    /// Shows another tree. `expanded` is shared with whoever gives it; without it, only the program's box is open.
    void setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded = {});
    /// The same tree with another layout, font, colours, pruning, search or selection.
    void setLook(const Scene& scene);

    const Scene& scene() const { return scene_; }
    const CallTree& tree() const { return *tree_; }
    bool isEmpty() const { return !tree_; }
    const TreeLayout& layout() const;
    const BoxNames& names() const { return names_; }
    /// In percent.
    double coldBelow() const { return warm_.coldBelow; }
    const BoxTones& tones() const;

    bool isCollapsed(NodeId node) const;
    /// Collapsing also lets the calls below share boxes again.
    void setExpanded(NodeId node, bool expanded);
    /// Expanding gives every call a box of its own.
    void setSubtreeExpanded(NodeId node, bool expanded);
    /// Gives each call in the node's run a box of its own.
    void openRun(NodeId node);
    /// Whether a box has its name.
    bool isNamed(NodeId node) const;
    /// Opens whatever keeps it from being named.
    void reveal(NodeId node);
    /// The node itself or the nearest ancestor that shows.
    NodeId shownFor(NodeId node) const;

    /// The way from the program to `end` is drawn heavier, and its names get the room they need.
    void markPath(NodeId end);
    NodeId markedEnd() const { return markedEnd_; }
    /// The nodes of its boxes, by column.
    const std::vector<NodeId>& markedBoxes() const;

private:
    void prune();
    void findWarmCalls();
    void addFlags(NodeId node, std::uint8_t flags);
    void fitColumns() const;

    Scene scene_;
    const CallTree* tree_ = nullptr;
    std::shared_ptr<Expansion::Flags> expanded_;
    std::vector<NodeId> pruned_;
    WarmCalls warm_;
    BoxNames names_;
    NodeId markedEnd_ = kRoot;

    mutable TreeLayout layout_;
    mutable bool isLaidOut_ = false, areColumnsFitted_ = false, areTonesKnown_ = false;
    mutable std::vector<NodeId> markedBoxes_;
    mutable BoxTones tones_;
};

} // namespace capview
