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
    if (before && before->isDescendant) {
        if (before->boxes.empty())
            whole_ = *shown_;
        for (NodeId node = kRoot; node < before->boxes.size(); ++node)
            if (before->boxes[node] != kNoNode)
                whole_[node] = (*shown_)[before->boxes[node]];
    }
    const Flags earlier = now.hasSameWhole ? Flags() : std::exchange(whole_, {});
    if (now.isDescendant) {
        whole_.resize(now.whole->tree().size());
        carry(earlier, now.carriedWhole, whole_);
    }

    Flags flags = now.isDescendant && now.boxes.empty() ? whole_ : Flags(now.shown->tree().size());
    carry(whole_, now.boxes, flags);
    carry(*shown_, now.carriedShown, flags);
    flags[kRoot] |= Expanded;
    shown_ = std::make_shared<Flags>(std::move(flags));
}

} // namespace capview
