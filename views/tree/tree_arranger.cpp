#include "views/tree/tree_arranger.h"

namespace capview {

void TreeArranger::setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded) {
    scene_ = scene;
    tree_ = &scene.slice->tree();
    expanded_ = expanded ? std::move(expanded) : std::make_shared<Expansion::Flags>(tree_->size());
    (*expanded_)[kRoot] |= Expansion::Expanded;
    markedEnd_ = kRoot;
    tones_.forget();
    findWarmCalls();
    prune();
}

void TreeArranger::setLook(const Scene& scene) {
    const bool prunesAlike = scene.pruneBelow == scene_.pruneBelow;
    if (*scene.scale != *scene_.scale || scene.fields != scene_.fields || scene.matches != scene_.matches) {
        tones_.forget();
        fills_.reset();
    }
    const bool isLaidOutAlike = scene.isClassic == scene_.isClassic;
    scene_ = scene;
    if (!isLaidOutAlike)
        findWarmCalls();
    if (!prunesAlike)
        prune();
}

void TreeArranger::findWarmCalls() {
    warm_ = scene_.isClassic ? WarmCalls() : WarmCalls(scene_);
    isLaidOut_ = false;
}

void TreeArranger::prune() {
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

const TreeLayout& TreeArranger::layout() {
    if (!std::exchange(isLaidOut_, true)) {
        layout_ = TreeLayout(scene_, warm_, *expanded_, pruned_, spare_);
        fills_.reset();
    }
    return layout_;
}

std::shared_ptr<const Arrangement> TreeArranger::arrange() {
    const TreeLayout& placed = layout();
    if (!fills_)
        fills_ = makeLarge<BoxFills>(tones_.fillsOf(scene_, placed));
    return std::make_shared<const Arrangement>(Arrangement{scene_, placed, fills_, warm_.coldBelow, markedEnd_});
}

void TreeArranger::addFlags(NodeId node, std::uint8_t flags) {
    std::uint8_t& own = (*expanded_)[node];
    isLaidOut_ = isLaidOut_ && (own & flags) == flags;
    own |= flags;
}

void TreeArranger::setExpanded(NodeId node, bool expanded) {
    if (expanded)
        return addFlags(node, Expansion::Expanded);
    Expansion::Flags& flags = *expanded_;
    flags[node] &= Expansion::StandsAlone;
    for (const WarmCalls::Call& call : warm_.calls)
        if (call.node != node && tree_->contains(node, call.node))
            flags[call.node] &= Expansion::Expanded;
    isLaidOut_ = false;
}

void TreeArranger::setSubtreeExpanded(NodeId node, bool expanded) {
    std::fill(expanded_->begin() + node, expanded_->begin() + tree_->end[node], expanded ? Expansion::WhollyOpen : 0);
    isLaidOut_ = false;
}

void TreeArranger::collapseAll() {
    setSubtreeExpanded(kRoot, false);
    const BoxSharing::Run* run = layout().sharing().runOf(kRoot);
    setExpanded(run ? run->calls.back() : kRoot, true);
}

void TreeArranger::openRun(NodeId node) {
    if (const BoxSharing::Run* run = layout().sharing().runOf(node))
        for (const NodeId call : std::span(run->calls).first(run->calls.size() - 1))
            addFlags(call, Expansion::Expanded | Expansion::StandsAlone);
}

void TreeArranger::reveal(NodeId node) {
    for (NodeId callee = node; callee != kRoot; callee = tree_->parent[callee]) {
        const NodeId caller = tree_->parent[callee];
        addFlags(caller, warm_.find(caller) && !warm_.find(callee) ? Expansion::WhollyOpen : Expansion::Expanded);
    }
    if (!layout().isNamed(node))
        openRun(node);
}

void TreeArranger::showPath(NodeId end) {
    reveal(end);
    markPath(end);
}

} // namespace capview
