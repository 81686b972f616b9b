#include "views/state/expansion.h"

#include "model/base/progress.h"
#include "model/query/call_path.h"

namespace capview {
namespace {

void carry(const Expansion::Flags& from, std::span<const NodeId> places, Expansion::Flags& to) {
    const auto last = from.begin() + std::min(from.size(), places.size());
    for (auto flag = from.begin(); (flag = std::find_if(flag, last, std::identity())) != last; ++flag)
        if (const NodeId place = places[flag - from.begin()]; place != kNoNode)
            to[place] |= *flag;
}

/// The slices that lead to one, from the last transform's back.
std::vector<const Slice*> stagesOf(const Slice& slice) {
    std::vector<const Slice*> stages{&slice};
    while (stages.back()->source())
        stages.push_back(stages.back()->source().get());
    return stages;
}

std::vector<NodeId> boxesOf(std::vector<const Slice*> stages) {
    const CallTree* whole = &stages.back()->tree();
    stages.pop_back();
    if (stages.empty())
        return {};
    std::vector<NodeId> boxes(stages.back()->places().begin(), stages.back()->places().end());
    const std::vector<FunctionId>& functions = stages.front()->tree().function;
    for (NodeId node = kRoot; node < boxes.size(); stopIfCancelled(++node)) {
        NodeId& box = boxes[node];
        for (auto stage = stages.rbegin() + 1; stage != stages.rend() && box != kNoNode; ++stage)
            box = (*stage)->places()[box];
        // A hidden call's cost has a place, but the box there is its caller's.
        if (box != kNoNode && functions[box] != whole->function[node])
            box = kNoNode;
    }
    return boxes;
}

} // namespace

Lineage::Lineage(SharedSlice wholeSlice, SharedSlice shownSlice, const Lineage* before)
    : whole(std::move(wholeSlice)), shown(std::move(shownSlice)) {
    const std::vector<const Slice*> stages = stagesOf(*shown);
    isDescendant = stages.back()->sharesTreeWith(*whole);
    if (isDescendant)
        boxes = boxesOf(stages);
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
