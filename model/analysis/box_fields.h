#pragma once

#include "model/query/slice.h"

namespace capview {

/// The figures of a box in the tree, numbered as in the manual. Fields 1 and 2 are its module and name.
/// Each is worked out when asked for, since colouring millions of boxes needs only one.
class BoxFields {
public:
    /// `tree` is the slice's, passed so that a loop asks for it once.
    BoxFields(const Slice& slice, const CallTree& tree, NodeId node) : slice_(slice), tree_(tree), node_(node) {}
    BoxFields(const Slice& slice, NodeId node) : BoxFields(slice, slice.tree(), node) {}

    Count calls() const { return tree_.shownCalls(node_); }                      ///< 3
    Share selfOfTotal() const { return share(self(), total()); }                 ///< 4
    Share selfOfProgram() const { return slice_.share(self()); }                 ///< 5
    Cost self() const { return tree_.shownSelf(node_, slice_.metricIndex()); }   ///< 6
    Share totalOfParent() const { return share(total(), parentTotal()); }        ///< 7
    Share totalOfProgram() const { return slice_.share(total()); }               ///< 8
    Cost total() const { return tree_.shownTotal(node_, slice_.metricIndex()); } ///< 9

private:
    static Share share(Cost part, Cost whole) {
        return part == kUnknown || whole == kUnknown ? Share() : shareOf(part, whole);
    }
    /// The program node counts as its own parent.
    Cost parentTotal() const {
        return tree_.shownTotal(node_ == kRoot ? kRoot : tree_.parent[node_], slice_.metricIndex());
    }

    const Slice& slice_;
    const CallTree& tree_;
    NodeId node_;
};

/// The two check items that choose which fields colour a box.
struct ColourFields {
    bool total = true;
    bool parentRelative = false;

    Share frame(const BoxFields& box) const { return total ? box.totalOfProgram() : box.totalOfParent(); }
    Share fill(const BoxFields& box) const {
        if (!parentRelative)
            return frame(box);
        return total ? box.selfOfProgram() : box.selfOfTotal();
    }
    bool operator==(const ColourFields&) const = default;
};

} // namespace capview
