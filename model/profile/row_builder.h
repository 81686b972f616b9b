#pragma once

#include "model/base/pages.h"
#include "model/profile/call_tree.h"

namespace capview {

/// Builds a one-metric tree from rows that come in pre-order, each with its depth and its own figures.
class RowBuilder {
public:
    struct Row {
        std::uint32_t depth = 0; ///< 0 is a child of the program node.
        FunctionId function = kNoFunction;
        Count calls = kUnknown;
        Cost self = kUnknown, total = kUnknown;
        CallLengths lengths;
        bool incomplete = false;
    };

    /// Whether a row at this depth would have its parent.
    bool hasParentFor(std::uint32_t depth) const {
        return depth == 0 || (!open_.empty() && depth - 1 <= open_.back().depth);
    }
    /// Ends the rows at this depth and below, so that no later row becomes their child.
    void closeFrom(std::uint32_t depth);
    NodeId add(const Row& row);
    /// Says how many more rows the input may hold, so that a large tree need not be copied as it grows.
    void expect(std::size_t rows);
    CallTree finish();

private:
    struct Open {
        NodeId node;
        std::uint32_t depth;
    };
    static constexpr Columns kColumns{.calls = true, .callLengths = true};

    CallTree tree_{kColumns};
    std::vector<Open> open_;
    bool hasReserved_ = false;
    RoomAhead room_;
};

} // namespace capview
