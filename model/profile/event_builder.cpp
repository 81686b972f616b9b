#include "model/profile/event_builder.h"

namespace capview {

void EventBuilder::expect(std::span<const std::size_t> counts) {
    if (keepsSpans_)
        section_.expectSpans(counts);
}

void EventBuilder::enter(FunctionId function, Cost time) {
    const SectionBuilder::Call caller = open_.empty() ? SectionBuilder::Call() : open_.back().path;
    open_.push_back(
        {sites_ ? section_.child(caller, (*sites_)[function].function, function) : section_.child(caller, function),
         time, 0});
}

void EventBuilder::leave(Cost time, bool incomplete) {
    const Open call = open_.back();
    open_.pop_back();
    const Cost length = difference(time, call.start);
    CallTree& rows = section_.tree().rows();
    section_.tree().addSelf(call.path.node, metric_, length - call.inCallees);
    if (sites_)
        section_.addSiteCost(call.path.sitePath, metric_, length - call.inCallees);
    if (!rows.calls.empty()) {
        ++rows.calls[call.path.node];
        if (metric_ == 0)
            rows.lengths[call.path.node].merge({length, length, length});
    }
    if (incomplete)
        rows.marks[call.path.node] |= Incomplete;
    if (keepsSpans_)
        section_.addSpan({call.start, time, call.path.node}, metric_);
    if (!open_.empty())
        addTo(open_.back().inCallees, length);
}

} // namespace capview
