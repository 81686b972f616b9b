#include "views/tree/tree_content.h"

namespace capview {

void TreeContent::setTree(const Scene& scene, std::shared_ptr<Expansion::Flags> expanded) {
    scene_ = scene;
    tree_ = &scene.slice->tree();
    expanded_ = expanded ? std::move(expanded) : std::make_shared<Expansion::Flags>(tree_->size());
    (*expanded_)[kRoot] = true;
    path_.clear();
    tones_.clear();
    prune();
}

void TreeContent::setLook(const Scene& scene) {
    const bool prunesAlike = scene.pruneBelow == scene_.pruneBelow;
    if (*scene.scale != *scene_.scale || scene.fields != scene_.fields || scene.matches != scene_.matches)
        tones_.clear();
    scene_ = scene;
    if (!prunesAlike)
        prune();
}

void TreeContent::prune() {
    isLaidOut_ = false;
    pruned_.assign(scene_.pruneBelow ? tree_->size() : 0, false);
    const Slice& slice = *scene_.slice;
    const Slice* before = scene_.comparison ? scene_.comparison->before.get() : nullptr;
    for (NodeId node = 1; node < pruned_.size(); node = pruned_[node] ? tree_->end[node] : node + 1) {
        const auto isSmall = [&](Share share) { return share && *share < *scene_.pruneBelow; };
        // What was big before a change stays in view.
        pruned_[node] = isSmall(slice.share(tree_->shownTotal(node, slice.metricIndex()))) &&
                        (!before || isSmall(before->share(before->tree().shownTotal(node, before->metricIndex()))));
    }
}

const TreeLayout& TreeContent::layout() const {
    if (!std::exchange(isLaidOut_, true))
        layout_.rebuild(*tree_, scene_.slice->order(), *expanded_, pruned_);
    return layout_;
}

const std::vector<Tone>& TreeContent::tones() const {
    if (tones_.empty())
        tones_ = scene_.fillTones();
    return tones_;
}

void TreeContent::setExpanded(NodeId node, bool expanded) {
    if (static_cast<bool>(std::exchange((*expanded_)[node], expanded)) != expanded)
        isLaidOut_ = false;
}

void TreeContent::setSubtreeExpanded(NodeId node, bool expanded) {
    std::fill(expanded_->begin() + node, expanded_->begin() + tree_->end[node], expanded);
    isLaidOut_ = false;
}

void TreeContent::reveal(NodeId node) {
    while (node != kRoot)
        setExpanded(node = tree_->parent[node], true);
}

NodeId TreeContent::shownFor(NodeId node) const {
    while (!layout().isVisible(node))
        node = tree_->parent[node];
    return node;
}

} // namespace capview
