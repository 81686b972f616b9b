#include "views/state/snapshot.h"

#include "model/analysis/hot_paths.h"
#include "model/base/parallel.h"
#include "model/findings/change_findings.h"

namespace capview {
namespace {

SharedSlice baselineSlice(const Recipe& recipe) {
    const Baseline& baseline = *recipe.baseline;
    return std::make_shared<Slice>(baseline.profile, baseline.scope,
                                   counterpartMetric(*recipe.profile, recipe.metric, *baseline.profile));
}

/// A comparison applies the transforms itself, once it has matched the functions of its sides.
Query ownQueryOf(const Recipe& recipe) {
    Query query = recipe;
    if (recipe.baseline) {
        query.transforms.clear();
        query.opened.clear();
    }
    return query;
}

} // namespace

bool Recipe::differsOnlyInOrder(Recipe other) const {
    other.order = order;
    return *this == other;
}

Snapshot::Snapshot(Recipe wanted, const Snapshot* previous)
    : recipe(std::move(wanted)), answer(ownQueryOf(recipe), previous ? &previous->answer : nullptr),
      subject(answer.slice()), slice(subject) {
    if (recipe.baseline) {
        const bool isOtherLater = recipe.baseline->isLater;
        const std::array sides{baselineSlice(recipe), subject};
        comparison = std::make_shared<Comparison>(
            compare(sides[isOtherLater], sides[!isOtherLater], recipe.transforms, recipe.opened));
        subject = comparison->sources[!isOtherLater];
        slice = comparison->after;
        listing = changeList(comparison);
    } else if (previous && recipe.differsOnlyInOrder(previous->recipe)) {
        listing = previous->listing;
    } else {
        listing = recipe.groupsByModule ? moduleList(slice) : functionList(slice);
    }

    auto listed = inBackground([this] { listing->prepare(); });
    slice->order();
    lineage = Lineage(answer.whole(), slice, previous ? &previous->lineage : nullptr);
    if (previous) {
        const Recipe& last = previous->recipe;
        isNewSubject =
            last.transforms != recipe.transforms ||
            (last.profile == recipe.profile && (last.baseline != recipe.baseline || last.metric != recipe.metric));
    }
    listed.get();
    openingEnds = comparison ? std::vector{endOfBiggestChange(*comparison)} : openingPaths(*slice);
}

Insights::Insights(const Snapshot& snapshot) {
    if (snapshot.comparison) {
        findings = findingsOf(*snapshot.comparison);
    } else {
        findings = findingsOf(*snapshot.slice);
        if (snapshot.recipe.transforms.empty())
            elsewhere = findingsElsewhere(*snapshot.slice);
    }
}

} // namespace capview
