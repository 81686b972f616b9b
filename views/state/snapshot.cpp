#include "views/state/snapshot.h"

#include "model/analysis/change_findings.h"
#include "model/analysis/tree_order.h"
#include "model/error.h"

namespace capview {
namespace {

/// The baseline's metric of the same name. Formats name one thing differently, so its default one may stand in, but
/// not if this profile has that one too: then the two are known to be different things.
std::size_t baselineMetric(const Recipe& recipe) {
    const Profile &own = *recipe.profile, &other = *recipe.baseline->profile;
    const std::string& wanted = own.metrics[recipe.metric].name;
    if (const auto same = std::ranges::find(other.metrics, wanted, &Metric::name); same != other.metrics.end())
        return same - other.metrics.begin();
    if (std::ranges::count(own.metrics, other.metrics[other.defaultMetric].name, &Metric::name) > 0)
        throw Error("the other profile does not measure " + wanted + ", so that cannot be compared");
    return other.defaultMetric;
}

SharedSlice baselineSlice(const Recipe& recipe) {
    const Baseline& baseline = *recipe.baseline;
    return applied(std::make_shared<Slice>(baseline.profile, baseline.scope, baselineMetric(recipe)),
                   recipe.transforms);
}

} // namespace

Snapshot snapshotOf(Recipe recipe, const Snapshot* previous, const Progress& progress) {
    const Recipe* last = previous ? &previous->recipe : nullptr;
    const bool sameWhole = last && last->profile == recipe.profile && last->scope == recipe.scope &&
                           last->metric == recipe.metric && last->order == recipe.order;
    const bool sameQuestion = last && last->transforms == recipe.transforms && last->baseline == recipe.baseline;

    Snapshot snapshot;
    snapshot.whole = sameWhole ? previous->whole
                               : std::make_shared<Slice>(recipe.profile, recipe.scope, recipe.metric, recipe.order);
    snapshot.subject = sameWhole && last->transforms == recipe.transforms ? previous->subject
                                                                          : applied(snapshot.whole, recipe.transforms);
    snapshot.slice = snapshot.subject;
    progress.throwIfCancelled();
    if (recipe.baseline) {
        const SharedSlice other = baselineSlice(recipe);
        snapshot.comparison = std::make_shared<Comparison>(
            recipe.baseline->isLater ? compare(*snapshot.subject, *other) : compare(*other, *snapshot.subject));
        snapshot.slice = snapshot.comparison->after;
        snapshot.listing = changeListing(snapshot.comparison);
        snapshot.openingEnds = {endOfBiggestChange(*snapshot.comparison)};
        snapshot.comparison->before->tree();
    } else {
        snapshot.listing = recipe.groupsByModule ? moduleListing(snapshot.slice) : functionListing(snapshot.slice);
        snapshot.openingEnds = openingPaths(*snapshot.slice);
    }
    const CallTree& tree = snapshot.slice->tree();
    progress.throwIfCancelled();
    if (previous)
        snapshot.carried = matchNodes(previous->slice->tree(), previous->slice->names(), tree, snapshot.slice->names());
    snapshot.isNewSubject = !sameQuestion || (last->profile == recipe.profile && last->metric != recipe.metric);
    snapshot.recipe = std::move(recipe);
    return snapshot;
}

Insights::Insights(const Snapshot& snapshot) : nameSearch(snapshot.slice) {
    if (snapshot.comparison) {
        findings = findingsOf(*snapshot.comparison);
    } else {
        findings = findingsOf(*snapshot.slice);
        if (snapshot.recipe.transforms.empty())
            elsewhere = findingsElsewhere(*snapshot.slice);
    }
    // Sorting by text is slow the first time, so the first time is now.
    for (std::size_t column = 0; column < snapshot.listing->columns.size(); ++column)
        if (!snapshot.listing->columns[column].value)
            snapshot.listing->order(column);
}

} // namespace capview
