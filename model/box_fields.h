#pragma once

#include "model/analysis/slice.h"

namespace capview {

/// The figures of a box in the tree, numbered as in the manual. Fields 1 and 2 are its module and name.
struct BoxFields {
    Count calls;          ///< 3
    Share selfOfTotal;    ///< 4
    Share selfOfProgram;  ///< 5
    Cost self;            ///< 6
    Share totalOfParent;  ///< 7; the program node counts as its own parent.
    Share totalOfProgram; ///< 8
    Cost total;           ///< 9

    /// `tree` is the slice's, passed so that a loop over millions of nodes asks for it once.
    BoxFields(const Slice& slice, const CallTree& tree, NodeId node)
        : calls(tree.shownCalls(node)), self(tree.shownSelf(node, slice.metricIndex())),
          total(tree.shownTotal(node, slice.metricIndex())) {
        const auto share = [](Cost part, Cost whole) {
            return part == kUnknown || whole == kUnknown ? Share() : shareOf(part, whole);
        };
        selfOfTotal = share(self, total);
        selfOfProgram = slice.share(self);
        totalOfParent = share(total, tree.shownTotal(node == kRoot ? kRoot : tree.parent[node], slice.metricIndex()));
        totalOfProgram = slice.share(total);
    }
};

/// The two check items that choose which fields colour a box.
struct ColourFields {
    bool total = true;
    bool parentRelative = false;

    Share frame(const BoxFields& box) const { return total ? box.totalOfProgram : box.totalOfParent; }
    Share fill(const BoxFields& box) const {
        if (!parentRelative)
            return frame(box);
        return total ? box.selfOfProgram : box.selfOfTotal;
    }
    bool operator==(const ColourFields&) const = default;
};

} // namespace capview
