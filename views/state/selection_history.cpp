#include "views/state/selection_history.h"

#include "model/query/lookup.h"

namespace capview {

void SelectionHistory::select(Selection selection, Step step) {
    constexpr std::size_t kMostSteps = 200;
    if (selection == current_)
        return;
    const bool replaces = step == Step::Browse && lastStep_ == Step::Browse;
    entries_.resize(replaces || entries_.empty() ? place_ : place_ + 1);
    entries_.push_back({selection});
    if (entries_.size() > kMostSteps)
        entries_.pop_front();
    place_ = entries_.size() - 1;
    current_ = selection;
    lastStep_ = step;
}

FunctionId SelectionHistory::functionOf(const Entry& entry) const {
    return entry.function ? entry.function->in(slice_->names()) : entry.made.function;
}

Selection SelectionHistory::found(const Entry& entry) const {
    const FunctionId function = functionOf(entry);
    if (!entry.function || function == kNoFunction)
        return entry.function ? Selection() : entry.made;
    if (const NodeId node = entry.path ? nodeNearPath(*slice_, *entry.path) : kNoNode; node != kNoNode)
        return {node, function};
    return slice_->costOf(function) ? Selection{heaviestNode(*slice_, function), function} : Selection();
}

std::optional<std::size_t> SelectionHistory::placeTowards(int direction) const {
    for (std::size_t place = place_ + direction; place < entries_.size(); place += direction) {
        const Entry& entry = entries_[place];
        // In a comparison, a function that is gone has a box but no cost.
        if (!entry.function || slice_->costOf(functionOf(entry)) ||
            (entry.path && nodeAtPath(*slice_, *entry.path) != kNoNode))
            return place;
    }
    return std::nullopt;
}

void SelectionHistory::go(int direction) {
    if (const std::optional<std::size_t> place = placeTowards(direction)) {
        current_ = found(entries_[place_ = *place]);
        lastStep_ = Step::Jump;
    }
}

void SelectionHistory::moveTo(SharedSlice slice) {
    for (Entry& entry : entries_) {
        if (entry.function)
            continue;
        entry.function = FunctionName::of(slice_->names(), entry.made.function);
        if (entry.made.node != kNoNode)
            entry.path = callPathOf(*slice_, entry.made.node);
    }
    slice_ = std::move(slice);
    current_ = entries_.empty() ? Selection() : found(entries_[place_]);
    lastStep_ = Step::Jump;
}

} // namespace capview
