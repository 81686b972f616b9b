#include "views/state/snapshot.h"

#include "model/analysis/hot_paths.h"
#include "model/base/parallel.h"
#include "model/findings/change_findings.h"
#include "model/query/call_path.h"
#include "model/query/narrowing.h"
#include "views/state/flame_widths.h"

namespace capview {
namespace {

/// `whole` is the recipe's own scope, whose tree need not be merged again.
SharedSlice baselineSlice(const Recipe& recipe, SharedSlice whole) {
    const Baseline& baseline = *recipe.baseline;
    const Filter filter{recipe.filter.labels, baseline.range ? baseline.range : recipe.filter.range};
    checkFilter(filter, *baseline.profile);
    if (baseline.profile != recipe.profile || baseline.scope != recipe.scope)
        whole = std::make_shared<Slice>(baseline.profile, baseline.scope,
                                        counterpartMetric(*recipe.profile, recipe.metric, *baseline.profile));
    return narrowed(whole, filter);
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
        const std::array sides{baselineSlice(recipe, answer.whole()), subject};
        Comparison compared = compare(sides[isOtherLater], sides[!isOtherLater], recipe.transforms, recipe.opened);
        if (recipe.hasSharesOfFocus())
            compared.takeSharesOfFocus();
        comparison = std::make_shared<Comparison>(std::move(compared));
        subject = comparison->sources[!isOtherLater];
        slice = comparison->after;
    }

    auto listed = inBackground([&] {
        if (previous && recipe.differsOnlyInOrder(previous->recipe) && !comparison)
            listing = previous->listing;
        else
            listing = comparison        ? changeList(comparison)
                      : recipe.grouping ? moduleList(slice, *recipe.grouping)
                                        : functionList(slice, besideNamed(*slice, recipe.beside));
        listing->prepare();
        // What selecting a function, or opening the flame graph, would otherwise wait for.
        slice->nodesOf(kProgramFunction);
        flameWidths = capview::flameWidths(slice, comparison.get());
        if (comparison && hasTimes(*recipe.profile))
            comparedNodes = matchNodes(*subject, *slice);
    });
    slice->order();
    lineage = Lineage(answer.whole(), slice, previous ? &previous->lineage : nullptr);
    deepest =
        previous && slice->sharesTreeWith(*previous->slice) ? previous->deepest : std::ranges::max(slice->tree().depth);
    if (previous) {
        const Recipe& last = previous->recipe;
        isNewSubject =
            last.transforms != recipe.transforms || last.filter != recipe.filter ||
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
        if (snapshot.recipe.transforms.empty() && snapshot.recipe.filter.isEmpty())
            elsewhere = findingsElsewhere(*snapshot.slice);
    }
}

} // namespace capview
