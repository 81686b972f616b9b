#include "views/tree/tree_content.h"

#include "views/tree/column_widths.h"

namespace capview {

void TreeContent::show(std::shared_ptr<const Arrangement> arrangement) {
    if (arrangement->scene.slice != scene_.slice)
        names_ = BoxNames(arrangement->scene.slice);
    scene_ = arrangement->scene;
    layout_ = arrangement->layout;
    arrangement_ = std::move(arrangement);

    markedBoxes_.clear();
    for (NodeId node : tree().pathTo(markedEnd())) {
        if (const BoxSharing::Run* run = layout_.sharing().runOf(node))
            node = run->calls.back();
        if (layout_.isVisible(node) && (markedBoxes_.empty() || markedBoxes_.back() != node))
            markedBoxes_.push_back(node);
    }
    if (!scene_.isClassic)
        layout_.setWidths(columnWidths(scene_, layout_, names_, markedBoxes_));
}

} // namespace capview
