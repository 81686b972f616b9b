#include "views/state/section_state.h"

#include "model/analysis/modules.h"
#include "model/query/lookup.h"
#include "views/state/opening_node.h"

namespace capview {
namespace {

void nameComparedRanges(Recipe& recipe) {
    if (!recipe.baseline || !recipe.baseline->range)
        return;
    Baseline& baseline = *recipe.baseline;
    const std::optional<TimeRange>& own = recipe.filter.range;
    baseline.name = QString::fromStdString(formatRange(*baseline.range));
    baseline.ownName = own ? QString::fromStdString(formatRange(*own)) : "the whole run";
    baseline.isLater = !own || own->start < baseline.range->start;
}

std::vector<std::string> modulesBySelfCost(const Slice& slice) {
    std::vector<std::string> names;
    for (const ModuleCost& module : moduleCosts(slice))
        names.emplace_back(moduleLabel(module.name));
    return names;
}

} // namespace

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
    if (Steps::of(recipe_) != Steps::of(before))
        undone_.push_back(Steps::of(before));
    rebuild();
}

void SectionState::addTransform(Transform transform) {
    if (recipe_.transforms.empty() || recipe_.transforms.back() != transform)
        change([&](Recipe& recipe) { recipe.transforms.push_back(std::move(transform)); });
}

void SectionState::switchTransform(const Transform& transform) {
    change([&](Recipe& recipe) {
        if (std::erase(recipe.transforms, transform) == 0)
            recipe.transforms.push_back(transform);
    });
}

bool SectionState::hasTransform(const Transform& transform) const {
    return std::ranges::count(recipe_.transforms, transform) > 0;
}

void SectionState::setRange(std::optional<TimeRange> range, RangeStep step) {
    const auto edit = [&](Recipe& recipe) {
        recipe.filter.range = range;
        nameComparedRanges(recipe);
    };
    if (step == RangeStep::New)
        return change(edit);
    if (range == recipe_.filter.range)
        return;
    edit(recipe_);
    if (!isBusy())
        rebuild();
}

void SectionState::compareRanges() {
    if (!recipe_.filter.range)
        return;
    change([](Recipe& recipe) {
        recipe.baseline = {.profile = recipe.profile, .scope = recipe.scope, .range = recipe.filter.range};
        recipe.filter.range.reset();
        nameComparedRanges(recipe);
    });
}

void SectionState::undo() {
    if (!canUndo())
        return;
    recipe_.filter = undone_.back().filter;
    recipe_.transforms = undone_.back().transforms;
    recipe_.baseline = undone_.back().baseline;
    undone_.pop_back();
    rebuild();
}

void SectionState::renew(const std::function<void(Query&)>& editQuery,
                         const std::function<void(std::optional<Baseline>&)>& editBaseline) {
    editQuery(recipe_);
    editBaseline(recipe_.baseline);
    for (auto& [filter, transforms, baseline] : undone_)
        editBaseline(baseline);
    rebuild();
}

std::vector<Baseline> SectionState::baselines() const {
    std::vector<Baseline> all;
    for (const auto& [filter, transforms, baseline] : undone_)
        if (baseline)
            all.push_back(*baseline);
    if (recipe_.baseline)
        all.push_back(*recipe_.baseline);
    return all;
}

bool SectionState::openSmallerCalls(NodeId node) {
    const Snapshot& shown = *snapshot_;
    const CallPath path = callPathOf(*shown.slice, node);
    std::vector<CallPath> boxes;
    // The sides of a comparison have trees of their own.
    for (const SharedSlice& side :
         shown.comparison ? std::span(shown.comparison->sources) : std::span<const SharedSlice>(&shown.slice, 1))
        if (const NodeId own = nodeAtPath(*side, path); own != kNoNode)
            std::ranges::move(boxesToOpen(*side, own), std::back_inserter(boxes));
    change([&](Recipe& recipe) {
        for (const CallPath& box : boxes)
            if (std::ranges::count(recipe.opened, box) == 0)
                recipe.opened.push_back(box);
    });
    return !boxes.empty();
}

void SectionState::rebuild() {
    await([recipe = recipe_, previous = snapshot_] { return makeLarge<Snapshot>(recipe, previous.get()); });
    emit busyChanged();
}

void SectionState::await(std::function<std::shared_ptr<const Snapshot>()> make) {
    snapshotJob_.start(
        [this, make = std::move(make), bookmark = history_.bookmark()](Progress&) {
            std::shared_ptr<const Snapshot> snapshot = make();
            return [this, snapshot, bookmark, found = bookmark ? bookmark->in(*snapshot->slice) : Selection()] {
                // The user may have selected something else meanwhile.
                if (bookmark == history_.bookmark())
                    adopt(snapshot, found);
                else
                    await([snapshot] { return snapshot; });
            };
        },
        [this](const QString& message) {
            const bool isNewProfile = !snapshot_ || snapshot_->recipe.profile != recipe_.profile;
            if (!isNewProfile)
                recipe_ = snapshot_->recipe;
            if (canUndo() && undone_.back() == Steps::of(recipe_))
                undone_.pop_back();
            emit busyChanged();
            emit failed(message);
            // A comparison that is refused at the very start, or after a reload, still leaves its own side to show.
            if (isNewProfile && std::exchange(recipe_.baseline, std::nullopt))
                rebuild();
        });
}

void SectionState::adopt(std::shared_ptr<const Snapshot> snapshot, Selection found) {
    const std::shared_ptr<const Snapshot> before = std::exchange(snapshot_, std::move(snapshot));
    const bool hadSelection = selection().function != kNoFunction;
    history_.moveTo(snapshot_->slice, found);
    // A file that is read anew, as with caller contexts, may have none of the old names.
    hasStartedOver_ = !before || (before->recipe.profile != snapshot_->recipe.profile && hadSelection &&
                                  selection().function == kNoFunction);
    if (const NodeId node = hasStartedOver_ ? openingNode(*snapshot_) : kRoot; node != kRoot)
        history_.select({node, snapshot_->slice->tree().function[node]}, Step::Jump);
    matches_.reset();
    makeScales();
    const bool hasNewFigures = !before || !snapshot_->recipe.differsOnlyInOrder(before->recipe);
    if (hasNewFigures)
        insights_.reset();
    search(pattern_, syntax_);
    if (snapshot_->recipe != recipe_)
        rebuild();
    emit snapshotChanged();
    emit busyChanged();
    // Last, so that they take no core from the views as those catch up.
    if (hasNewFigures)
        startFollowingJobs();
}

void SectionState::startFollowingJobs() {
    const auto tell = [this](const QString& message) { emit failed(message); };
    insightsJob_.start(
        [this, snapshot = snapshot_](Progress&) {
            return [this, insights = std::make_shared<const Insights>(*snapshot)] {
                insights_ = insights;
                emit insightsChanged();
            };
        },
        tell);
    // What a first search or sort by name would otherwise wait for.
    preparingJob_.start(
        [slice = snapshot_->slice, listing = snapshot_->listing](Progress&) {
            slice->names().demangleAll();
            for (std::size_t column = 0; column < listing->columns.size(); ++column)
                if (listing->columns[column].name)
                    listing->order(column);
            return [] {};
        },
        tell);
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
    moduleScale_.reset();
    if (look_.coloursFlameByModule && snapshot_ && !snapshot_->comparison)
        moduleScale_ = std::make_shared<const ColourScale>(ColourScale::ofKinds(modulesBySelfCost(*snapshot_->slice)));
}

Scene SectionState::scene() const {
    const std::optional<double> pruneBelow = look_.prunes ? std::optional(look_.tree.ranges.above(0)) : std::nullopt;
    const bool dims = matches_ && matches_->error.isEmpty();
    // They keep the snapshot alive, so that whoever lets go last has it freed off the GUI thread.
    const SharedSlice slice(snapshot_, snapshot_->slice.get());
    const std::shared_ptr<const Comparison> comparison(snapshot_, snapshot_->comparison.get());
    return {
        slice,       comparison,      treeScale_,  look_.tree.font, look_.fields, pruneBelow, dims ? matches_ : nullptr,
        selection(), look_.isClassic, moduleScale_};
}

void SectionState::selectNode(NodeId node, Step step) {
    history_.select({node, snapshot_->slice->tree().function[node]}, step);
    emit selectionChanged();
}

void SectionState::selectFunction(FunctionId function, Step step) {
    history_.select({heaviestNode(*snapshot_->slice, function), function}, step);
    emit selectionChanged();
}

void SectionState::go(int direction) {
    history_.go(direction);
    emit selectionChanged();
}

void SectionState::search(const QString& pattern, SearchSyntax syntax) {
    if (pattern != pattern_)
        stepAfterSearch_ = 0;
    pattern_ = pattern;
    syntax_ = syntax;
    searchJob_.cancel();
    if (pattern.isEmpty() || !snapshot_) {
        if (std::exchange(matches_, nullptr))
            emit searchChanged();
        return;
    }
    searchJob_.start(
        [this, slice = snapshot_->slice, pattern, syntax](Progress&) {
            return [this, matches = std::make_shared<const Matches>(matchesOf(*slice, pattern, syntax))] {
                matches_ = matches;
                emit searchChanged();
                if (stepAfterSearch_ != 0)
                    stepToMatch(std::exchange(stepAfterSearch_, 0));
            };
        },
        [this](const QString& message) { emit failed(message); });
}

void SectionState::stepToMatch(int direction) {
    if (isSearching())
        stepAfterSearch_ = direction;
    if (isSearching() || !matches_ || matches_->nodes.empty())
        return;
    selectNode(matches_->next(snapshot_->slice->order(), selection().node, direction), Step::Browse);
}

} // namespace capview
