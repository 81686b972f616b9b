#pragma once

#include "model/query/call_path.h"

#include <deque>

namespace capview {

/// A function and, if the tree has it, one of its boxes.
struct Selection {
    NodeId node = kNoNode;
    FunctionId function = kNoFunction;

    bool operator==(const Selection&) const = default;
};

/// A selection by its names, which finds it again in another tree.
struct Bookmark {
    FunctionName function;
    std::optional<CallPath> path;

    /// Empty if the slice does not have the function. This may search the whole tree.
    Selection in(const Slice& slice) const;
    bool operator==(const Bookmark&) const = default;
};

/// What is selected, with the way Back and Forward. Each step is held as a call path, so it outlasts any change of
/// query, and comes back if the change is undone.
class SelectionHistory {
public:
    /// A run of `Browse` steps, as with arrow keys, is one step for Back.
    enum class Step { Jump, Browse };

    const Selection& current() const { return current_; }
    void select(Selection selection, Step step);

    /// -1 is Back, and 1 is Forward. Steps whose function is not in view are passed over.
    bool canGo(int direction) const { return placeTowards(direction).has_value(); }
    void go(int direction);

    /// Of the present step, if there is one.
    std::optional<Bookmark> bookmark() const;
    /// Selections are of this slice from now on. `current` is what the bookmark finds there.
    void moveTo(SharedSlice slice, Selection current);

private:
    struct Entry {
        Selection made; ///< In `slice_`, until that changes and it gets a bookmark.
        std::optional<Bookmark> bookmark;
    };

    Bookmark bookmarkOf(const Entry& entry) const;
    std::optional<std::size_t> placeTowards(int direction) const;

    SharedSlice slice_;
    std::deque<Entry> entries_;
    std::size_t place_ = 0;
    Selection current_;
    Step lastStep_ = Step::Jump;
};

} // namespace capview
