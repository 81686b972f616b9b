#include "views/state/selection_history.h"

#include "model/query/lookup.h"

namespace capview {

Selection Bookmark::in(const Slice& slice) const {
    const FunctionId found = function.in(slice.names());
    if (found == kNoFunction)
        return {};
    if (const NodeId node = path ? nodeNearPath(slice, *path) : kNoNode; node != kNoNode)
        return {node, found};
    return slice.costOf(found) ? Selection{heaviestNode(slice, found), found} : Selection();
}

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

Bookmark SelectionHistory::bookmarkOf(const Entry& entry) const {
    if (entry.bookmark)
        return *entry.bookmark;
    const auto [node, function] = entry.made;
    return {FunctionName::of(slice_->names(), function),
            node == kNoNode ? std::nullopt : std::optional(callPathOf(*slice_, node))};
}

std::optional<Bookmark> SelectionHistory::bookmark() const {
    return entries_.empty() ? std::nullopt : std::optional(bookmarkOf(entries_[place_]));
}

std::optional<std::size_t> SelectionHistory::placeTowards(int direction) const {
    for (std::size_t place = place_ + direction; place < entries_.size(); place += direction) {
        const std::optional<Bookmark>& mark = entries_[place].bookmark;
        // In a comparison, a function that is gone has a box but no cost.
        if (!mark || slice_->costOf(mark->function.in(slice_->names())) ||
            (mark->path && nodeAtPath(*slice_, *mark->path) != kNoNode))
            return place;
    }
    return std::nullopt;
}

void SelectionHistory::go(int direction) {
    if (const std::optional<std::size_t> place = placeTowards(direction)) {
        const Entry& entry = entries_[place_ = *place];
        current_ = entry.bookmark ? entry.bookmark->in(*slice_) : entry.made;
        lastStep_ = Step::Jump;
    }
}

void SelectionHistory::moveTo(SharedSlice slice, Selection current) {
    for (Entry& entry : entries_)
        if (!entry.bookmark)
            entry.bookmark = bookmarkOf(entry);
    slice_ = std::move(slice);
    current_ = current;
    lastStep_ = Step::Jump;
}

} // namespace capview
