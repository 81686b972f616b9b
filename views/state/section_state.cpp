#include "views/state/section_state.h"

#include "model/query/lookup.h"

namespace capview {

SectionState::SectionState(Recipe recipe, Look look, QObject* parent)
    : QObject(parent), recipe_(std::move(recipe)), look_(std::move(look)) {
    makeScales();
    rebuild();
}

void SectionState::change(const std::function<void(Recipe&)>& edit) {
    const Recipe before = recipe_;
    edit(recipe_);
    if (recipe_ == before)
        return;
    if (recipe_.transforms != before.transforms || recipe_.baseline != before.baseline)
        undone_.emplace_back(before.transforms, before.baseline);
    rebuild();
}

void SectionState::addTransform(Transform transform) {
    if (recipe_.transforms.empty() || recipe_.transforms.back() != transform)
        change([&](Recipe& recipe) { recipe.transforms.push_back(std::move(transform)); });
}

void SectionState::undo() {
    if (!canUndo())
        return;
    std::tie(recipe_.transforms, recipe_.baseline) = undone_.back();
    undone_.pop_back();
    rebuild();
}

void SectionState::rebuild() {
    snapshotJob_.start(
        [this, recipe = recipe_, previous = snapshot_](Progress& progress) {
            return [this, snapshot = std::make_shared<const Snapshot>(snapshotOf(recipe, previous.get(), progress))] {
                adopt(snapshot);
            };
        },
        [this](const QString& message) {
            const bool isNewProfile = !snapshot_ || snapshot_->recipe.profile != recipe_.profile;
            if (!isNewProfile)
                recipe_ = snapshot_->recipe;
            if (canUndo() && undone_.back() == std::pair(recipe_.transforms, recipe_.baseline))
                undone_.pop_back();
            emit busyChanged();
            emit failed(message);
            // A comparison that is refused at the very start, or after a reload, still leaves its own side to show.
            if (isNewProfile && std::exchange(recipe_.baseline, std::nullopt))
                rebuild();
        });
    emit busyChanged();
}

Selection SectionState::carriedInto(const Snapshot& next) const {
    const Selection old = selection();
    if (old.node != kNoNode && next.carried[old.node] != kNoNode)
        return {next.carried[old.node], next.slice->tree().function[next.carried[old.node]]};
    if (old.function == kNoFunction)
        return {};
    const FunctionTable& names = snapshot_->slice->names();
    const FunctionId function =
        next.slice->names().find(names.module(old.function), names.linkerName(old.function), names.file(old.function));
    return next.slice->costOf(function) ? Selection{heaviestNode(*next.slice, function), function} : Selection();
}

void SectionState::adopt(std::shared_ptr<const Snapshot> snapshot) {
    const Selection kept = carriedInto(*snapshot);
    snapshot_ = std::move(snapshot);
    history_ = {Selection{}};
    if (kept != Selection{})
        history_.push_back(kept);
    place_ = history_.size() - 1;
    insights_.reset();
    matches_.reset();
    makeScales();
    insightsJob_.start(
        [this, snapshot = snapshot_](Progress&) {
            return [this, insights = std::make_shared<const Insights>(*snapshot)] {
                insights_ = insights;
                search(pattern_, syntax_);
                emit insightsChanged();
            };
        },
        [this](const QString& message) { emit failed(message); });
    emit snapshotChanged();
    emit busyChanged();
}

void SectionState::changeLook(const std::function<void(Look&)>& edit) {
    edit(look_);
    look_.prunes = look_.prunes && look_.tree.ranges.size() > 1;
    makeScales();
    emit lookChanged();
}

void SectionState::makeScales() {
    const auto scaleOf = [this](const WindowLook& window) {
        return std::make_shared<const ColourScale>(snapshot_ && snapshot_->comparison ? ColourScale::ofChange()
                                                                                      : ColourScale(window.ranges));
    };
    treeScale_ = scaleOf(look_.tree);
    listScale_ = scaleOf(look_.list);
}

Scene SectionState::scene() const {
    const std::optional<double> pruneBelow = look_.prunes ? std::optional(look_.tree.ranges.above(0)) : std::nullopt;
    const bool dims = matches_ && matches_->error.isEmpty();
    return {snapshot_->slice, snapshot_->comparison,     treeScale_, look_.tree.font, look_.fields,
            pruneBelow,       dims ? matches_ : nullptr, selection()};
}

void SectionState::select(Selection selection, Step step) {
    if (selection != this->selection()) {
        const bool replaces = step == Step::Browse && lastStep_ == Step::Browse && place_ > 0;
        history_.resize(replaces ? place_ : place_ + 1);
        history_.push_back(selection);
        place_ = history_.size() - 1;
        lastStep_ = step;
    }
    emit selectionChanged();
}

void SectionState::selectNode(NodeId node, Step step) {
    select({node, snapshot_->slice->tree().function[node]}, step);
}

void SectionState::selectFunction(FunctionId function, Step step) {
    select({heaviestNode(*snapshot_->slice, function), function}, step);
}

void SectionState::go(int direction) {
    if (!canGo(direction))
        return;
    place_ += direction;
    lastStep_ = Step::Jump;
    emit selectionChanged();
}

void SectionState::search(const QString& pattern, SearchSyntax syntax) {
    pattern_ = pattern;
    syntax_ = syntax;
    const bool hadMatches = matches_ != nullptr;
    matches_ = insights_ && !pattern.isEmpty()
                   ? std::make_shared<const Matches>(insights_->nameSearch.search(pattern, syntax))
                   : nullptr;
    if (hadMatches || matches_)
        emit searchChanged();
}

void SectionState::stepToMatch(int direction) {
    if (!matches_ || matches_->nodes.empty())
        return;
    const std::vector<NodeId>& nodes = matches_->nodes;
    const NodeId current = selection().node;
    const auto index =
        (direction > 0 ? std::ranges::upper_bound(nodes, current) : std::ranges::lower_bound(nodes, current)) -
        nodes.begin();
    selectNode(nodes[(index + (direction > 0 ? 0 : nodes.size() - 1)) % nodes.size()], Step::Browse);
}

} // namespace capview
