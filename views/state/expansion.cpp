#include "views/state/expansion.h"

#include "model/base/progress.h"
#include "model/query/call_path.h"
#include "views/state/transform_trail.h"

namespace capview {
namespace {

void carry(const Expansion::Flags& from, std::span<const NodeId> places, Expansion::Flags& to) {
    const auto last = from.begin() + std::min(from.size(), places.size());
    for (auto flag = from.begin(); (flag = std::find_if(flag, last, std::identity())) != last; ++flag)
        if (const NodeId place = places[flag - from.begin()]; place != kNoNode)
            to[place] |= *flag;
}

std::vector<NodeId> boxesOf(const TransformTrail& trail) {
    const std::vector<FunctionId>& functions = trail.first().tree().function;
    std::vector<NodeId> boxes(functions.size());
    for (NodeId node = kRoot; node < boxes.size(); stopIfCancelled(++node))
        boxes[node] = trail.boxOf(node, functions[node]);
    return boxes;
}

} // namespace

Lineage::Lineage(SharedSlice wholeSlice, SharedSlice shownSlice, const Lineage* before)
    : whole(std::move(wholeSlice)), shown(std::move(shownSlice)) {
    const TransformTrail trail(*shown);
    isDescendant = trail.first().sharesTreeWith(*whole);
    if (isDescendant && !trail.isEmpty())
        boxes = boxesOf(trail);
    if (!before)
        return;
    hasSameWhole = whole->sharesTreeWith(*before->whole);
    if (!isDescendant || !before->isDescendant)
        carriedShown = matchNodes(*before->shown, *shown);
    else if (!hasSameWhole)
        carriedWhole = matchNodes(*before->whole, *whole);
}

void Expansion::moveOn(const Lineage* before, const Lineage& now) {
    for (NodeId node = kRoot; before && node < before->boxes.size(); ++node)
        if (const NodeId box = before->boxes[node]; box != kNoNode && (*whole_)[node] != (*shown_)[box])
            (*whole_)[node] = (*shown_)[box];
    if (const std::size_t size = now.isDescendant ? now.whole->tree().size() : 0;
        !now.hasSameWhole || whole_->size() < size) {
        const std::shared_ptr<Flags> earlier = std::exchange(whole_, std::make_shared<Flags>(size));
        carry(*earlier, now.carriedWhole, *whole_);
    }

    const bool showsWhole = now.isDescendant && now.boxes.empty();
    const std::shared_ptr<Flags> earlier =
        std::exchange(shown_, showsWhole ? whole_ : std::make_shared<Flags>(now.shown->tree().size()));
    carry(*whole_, now.boxes, *shown_);
    carry(*earlier, now.carriedShown, *shown_);
    (*shown_)[kRoot] |= Expanded;
}

} // namespace capview
