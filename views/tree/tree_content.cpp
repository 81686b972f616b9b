#include "views/tree/tree_content.h"

#include "views/tree/column_widths.h"

namespace capview {

void TreeContent::setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded) {
    scene_ = scene;
    tree_ = &scene.slice->tree();
    expanded_ = expanded ? std::move(expanded) : std::make_shared<Expansion::Flags>(tree_->size());
    (*expanded_)[kRoot] |= Expansion::Expanded;
    markedEnd_ = kRoot;
    names_ = BoxNames(scene.slice);
    tones_.forget();
    findWarmCalls();
    prune();
}

void TreeContent::setLook(const Scene& scene) {
    const bool prunesAlike = scene.pruneBelow == scene_.pruneBelow;
    if (*scene.scale != *scene_.scale || scene.fields != scene_.fields || scene.matches != scene_.matches) {
        tones_.forget();
        areTonesKnown_ = false;
    }
    const bool isLaidOutAlike = scene.isClassic == scene_.isClassic;
    areColumnsFitted_ = areColumnsFitted_ && scene.font == scene_.font;
    scene_ = scene;
    if (!isLaidOutAlike)
        findWarmCalls();
    if (!prunesAlike)
        prune();
}

void TreeContent::findWarmCalls() {
    warm_ = scene_.isClassic ? WarmCalls() : WarmCalls(scene_);
    isLaidOut_ = false;
}

void TreeContent::prune() {
    isLaidOut_ = false;
    pruned_.clear();
    if (!scene_.pruneBelow)
        return;
    const Slice& slice = *scene_.slice;
    const Slice* before = scene_.comparison ? scene_.comparison->before.get() : nullptr;
    const auto isSmall = [&](const Slice& side, NodeId node) {
        const Share share = side.share(side.tree().shownTotal(node, side.metricIndex()));
        return share && *share < *scene_.pruneBelow;
    };
    for (NodeId node = 1; node < tree_->size();) {
        // What was big before a change stays in view.
        if (isSmall(slice, node) && (!before || isSmall(*before, node)))
            pruned_.push_back(std::exchange(node, tree_->end[node]));
        else
            ++node;
    }
}

const TreeLayout& TreeContent::layout() const {
    if (!std::exchange(isLaidOut_, true)) {
        layout_.rebuild(scene_, warm_, *expanded_, pruned_);
        areColumnsFitted_ = areTonesKnown_ = false;
    }
    if (!std::exchange(areColumnsFitted_, true))
        fitColumns();
    return layout_;
}

void TreeContent::fitColumns() const {
    markedBoxes_.clear();
    for (NodeId node : tree_->pathTo(markedEnd_)) {
        if (const BoxSharing::Run* run = layout_.sharing().runOf(node))
            node = run->calls.back();
        if (layout_.isVisible(node) && (markedBoxes_.empty() || markedBoxes_.back() != node))
            markedBoxes_.push_back(node);
    }
    if (!scene_.isClassic)
        layout_.setWidths(columnWidths(scene_, layout_, names_, markedBoxes_));
}

void TreeContent::markPath(NodeId end) {
    markedEnd_ = end;
    areColumnsFitted_ = false;
}

const std::vector<NodeId>& TreeContent::markedBoxes() const {
    layout();
    return markedBoxes_;
}

const BoxTones& TreeContent::tones() const {
    const TreeLayout& shown = layout();
    if (!std::exchange(areTonesKnown_, true))
        tones_.cover(scene_, shown);
    return tones_;
}

bool TreeContent::isCollapsed(NodeId node) const {
    return !((*expanded_)[node] & Expansion::Expanded) && !tree_->isLeaf(node) &&
           layout().sharing().roleOf(node) != BoxSharing::Role::InRun;
}

void TreeContent::addFlags(NodeId node, std::uint8_t flags) {
    std::uint8_t& own = (*expanded_)[node];
    isLaidOut_ = isLaidOut_ && (own & flags) == flags;
    own |= flags;
}

void TreeContent::setExpanded(NodeId node, bool expanded) {
    if (expanded)
        return addFlags(node, Expansion::Expanded);
    Expansion::Flags& flags = *expanded_;
    flags[node] &= Expansion::StandsAlone;
    for (const WarmCalls::Call& call : warm_.calls)
        if (call.node != node && tree_->contains(node, call.node))
            flags[call.node] &= Expansion::Expanded;
    isLaidOut_ = false;
}

void TreeContent::setSubtreeExpanded(NodeId node, bool expanded) {
    std::fill(expanded_->begin() + node, expanded_->begin() + tree_->end[node], expanded ? Expansion::WhollyOpen : 0);
    isLaidOut_ = false;
}

void TreeContent::openRun(NodeId node) {
    if (const BoxSharing::Run* run = layout().sharing().runOf(node))
        for (const NodeId call : std::span(run->calls).first(run->calls.size() - 1))
            addFlags(call, Expansion::Expanded | Expansion::StandsAlone);
}

bool TreeContent::isNamed(NodeId node) const {
    if (!layout().isVisible(node))
        return false;
    const BoxSharing::Run* run = layout().sharing().runOf(node);
    return !run || run->leftOut() == 0 || run->lineOf(node) != 1;
}

void TreeContent::reveal(NodeId node) {
    for (NodeId callee = node; callee != kRoot; callee = tree_->parent[callee]) {
        const NodeId caller = tree_->parent[callee];
        addFlags(caller, warm_.find(caller) && !warm_.find(callee) ? Expansion::WhollyOpen : Expansion::Expanded);
    }
    if (!isNamed(node))
        openRun(node);
}

NodeId TreeContent::shownFor(NodeId node) const {
    while (!layout().isVisible(node))
        node = tree_->parent[node];
    return node;
}

} // namespace capview
