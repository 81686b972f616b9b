#include "model/query/query.h"

#include "model/query/narrowing.h"

#include <algorithm>

namespace capview {
namespace {

/// How many stages of one query serve the other.
std::size_t sharedStages(const Query& a, const Query& b) {
    // Another metric gives a call graph other paths.
    if (a.profile != b.profile || a.scope != b.scope || (a.metric != b.metric && a.profile->shape == Shape::Graph))
        return 0;
    if (a.filter != b.filter)
        return 1;
    const std::size_t transforms = std::ranges::mismatch(a.transforms, b.transforms).in1 - a.transforms.begin();
    return 2 + transforms + (a.transforms == b.transforms && a.opened == b.opened);
}

SharedSlice inMetricAndOrder(const SharedSlice& slice, const Query& query) {
    if (slice->metricIndex() == query.metric && slice->childOrder() == query.order)
        return slice;
    return std::make_shared<Slice>(slice->inMetric(query.metric).inOrder(query.order));
}

} // namespace

bool Query::hasFocus() const {
    return std::ranges::any_of(transforms, &Transform::isFocus);
}

Answer::Answer(Query query, const Answer* previous) : query_(std::move(query)) {
    const std::size_t shared = previous ? sharedStages(query_, previous->query_) : 0;
    for (std::size_t stage = 0; stage < shared; ++stage) {
        const bool changesNothing = stage > 0 && previous->stages_[stage] == previous->stages_[stage - 1];
        stages_.push_back(changesNothing ? stages_.back() : inMetricAndOrder(previous->stages_[stage], query_));
    }
    if (stages_.empty())
        stages_.push_back(std::make_shared<Slice>(query_.profile, query_.scope, query_.metric, query_.order));
    if (shared > 1) {
        tally_ = previous->tally_;
    } else if (query_.filter.isEmpty()) {
        stages_.push_back(whole());
    } else {
        tally_ = std::make_shared<Tally>(*whole(), query_.filter, shared > 0 ? previous->tally_.get() : nullptr);
        stages_.push_back(tally_->sliceOf(whole()));
    }
    for (std::size_t step = stages_.size() - 2; step < query_.transforms.size(); ++step)
        stages_.push_back(transformed(stages_.back(), query_.transforms[step]));
    if (stages_.size() == query_.transforms.size() + 2)
        stages_.push_back(withBoxesOpened(stages_.back(), query_.opened));
    slice_ = query_.hasSharesOfFocus() ? std::make_shared<Slice>(stages_.back()->withSharesOfFocus()) : stages_.back();
}

SharedSlice replayed(const Slice& slice, const Scope& scope) {
    if (!slice.source())
        return std::make_shared<Slice>(slice.sharedProfile(), scope, slice.metricIndex());
    const SharedSlice source = replayed(slice.source()->inMetric(slice.metricIndex()), scope);
    return slice.transform() ? transformed(source, *slice.transform()) : narrowed(source, slice.filter());
}

} // namespace capview
