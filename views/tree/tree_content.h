#pragma once

#include "views/tree/box_names.h"
#include "views/tree/tree_arranger.h"

namespace capview {

/// An arrangement that is ready to paint, with the selection and with columns as wide as their names. It needs no
/// window. A copy may go to another thread.
class TreeContent {
public:
    /// The work does not grow with the tree.
    void show(std::shared_ptr<const Arrangement> arrangement);
    void select(Selection selection) { scene_.selection = selection; }

    bool isEmpty() const { return !arrangement_; }
    const Scene& scene() const { return scene_; }
    const CallTree& tree() const { return scene_.slice->tree(); }
    const TreeLayout& layout() const { return layout_; }
    const BoxNames& names() const { return names_; }
    /// In percent.
    double coldBelow() const { return arrangement_->coldBelow; }
    std::span<const Tone> fills(std::uint32_t column) const { return (*arrangement_->fills)[column]; }

    NodeId markedEnd() const { return arrangement_->markedEnd; }
    /// The nodes of the boxes on the way there, by column.
    const std::vector<NodeId>& markedBoxes() const { return markedBoxes_; }

private:
    std::shared_ptr<const Arrangement> arrangement_;
    Scene scene_;
    TreeLayout layout_;
    BoxNames names_;
    std::vector<NodeId> markedBoxes_;
};

} // namespace capview
