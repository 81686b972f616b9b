#pragma once

#include "model/query/transforms.h"

namespace capview {

/// What to show of a profile, as the window and the command line alike ask for it. It is answered in stages: the scope,
/// the filter, each transform, the opened boxes, the metric, the order.
struct Query {
    SharedProfile profile;
    Scope scope;
    std::size_t metric = 0;
    ChildOrder order = ChildOrder::ByCost;
    std::vector<Transform> transforms;
    /// In an estimated tree: the boxes that are to show all their callees. See `boxesToOpen`.
    std::vector<CallPath> opened;
    Filter filter;
    bool keepsProgramShares = false; ///< Even after a focus.

    bool hasFocus() const;
    bool hasSharesOfFocus() const { return hasFocus() && !keepsProgramShares; }
    bool operator==(const Query&) const = default;
};

class Tally;

/// A query with the slice that each of its stages gave.
class Answer {
public:
    /// Takes over from `previous` the stages before the first that differs. It stops when the job that it runs in is
    /// cancelled.
    explicit Answer(Query query, const Answer* previous = nullptr);

    const Query& query() const { return query_; }
    /// Before the filter and any transform.
    const SharedSlice& whole() const { return stages_.front(); }
    const SharedSlice& slice() const { return slice_; }

private:
    Query query_;
    std::vector<SharedSlice> stages_; ///< The scope, the filter, each transform, and the opened boxes.
    SharedSlice slice_;
    std::shared_ptr<const Tally> tally_; ///< Of the filter, if there is one.
};

/// Takes another scope through the filter and the transforms that made `slice`, under the same metric.
SharedSlice replayed(const Slice& slice, const Scope& scope);

} // namespace capview
