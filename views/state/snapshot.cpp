#include "views/state/snapshot.h"

#include "model/analysis/hot_paths.h"
#include "model/findings/change_findings.h"

#include <QThreadPool>

namespace capview {
namespace {

SharedSlice baselineSlice(const Recipe& recipe) {
    const Baseline& baseline = *recipe.baseline;
    // Not sorted, since the comparison has an order of its own.
    return std::make_shared<Slice>(baseline.profile, baseline.scope,
                                   counterpartMetric(*recipe.profile, recipe.metric, *baseline.profile),
                                   ChildOrder::ByCall);
}

/// The list's slow work happens now, on another core than the one that builds the tree. Sorting by text is the slowest.
SharedTable presorted(const SharedTable& listing) {
    QThreadPool::globalInstance()->start([listing] {
        try {
            listing->prepare();
            for (std::size_t column = 0; column < listing->columns.size() && listing.use_count() > 1; ++column)
                if (listing->columns[column].name)
                    listing->order(column);
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): whoever needs the answer tries again.
        }
    });
    return listing;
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
    progress.throwIfCancelled();
    if (recipe.baseline) {
        const SharedSlice other = baselineSlice(recipe);
        const bool isOtherLater = recipe.baseline->isLater;
        snapshot.comparison =
            std::make_shared<Comparison>(isOtherLater ? compare(snapshot.whole, other, recipe.transforms)
                                                      : compare(other, snapshot.whole, recipe.transforms));
        snapshot.subject = snapshot.comparison->sources[isOtherLater ? 0 : 1];
        snapshot.slice = snapshot.comparison->after;
        snapshot.listing = presorted(changeList(snapshot.comparison));
        snapshot.openingEnds = {endOfBiggestChange(*snapshot.comparison)};
        snapshot.comparison->before->tree();
    } else {
        snapshot.subject = sameWhole && sameQuestion ? previous->subject : applied(snapshot.whole, recipe.transforms);
        snapshot.slice = snapshot.subject;
        snapshot.listing = presorted(recipe.groupsByModule ? moduleList(snapshot.slice) : functionList(snapshot.slice));
        snapshot.openingEnds = openingPaths(*snapshot.slice);
    }
    const CallTree& tree = snapshot.slice->tree();
    progress.throwIfCancelled();
    if (previous)
        snapshot.carried = matchNodes(previous->slice->tree(), previous->slice->names(), tree, snapshot.slice->names());
    snapshot.isNewSubject = !sameQuestion || (last->profile == recipe.profile && last->metric != recipe.metric);
    snapshot.recipe = std::move(recipe);
    snapshot.listing->prepare();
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
}

} // namespace capview
