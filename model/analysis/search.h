#pragma once

#include "model/query/slice.h"

#include <QString>

namespace capview {

enum class SearchSyntax { Text, RegularExpression };

struct Matches {
    std::vector<bool> functions; ///< By `FunctionId`, for every function of the profile.
    std::vector<NodeId> nodes;   ///< In the tree's own order.
    std::size_t count = 0;       ///< Of the matching functions in the slice's list.
    Cost total = 0;              ///< With callees. A match inside another counts once.
    bool isTotalEstimated = false;
    std::size_t untested = 0; ///< Names on which the expression took too long, and was given up.
    QString error;            ///< Why the pattern is not valid. Nothing matches then.

    /// How many of `nodes` are shown before this one.
    std::size_t countBefore(const TreeOrder& order, NodeId node) const;
    /// The one that is shown after or before a node, going round. There must be one.
    NodeId next(const TreeOrder& order, NodeId node, int direction) const;
};

/// Searches the readable names of a slice, whatever their case. An empty pattern matches nothing.
Matches matchesOf(const Slice& slice, const QString& pattern, SearchSyntax syntax = SearchSyntax::Text);

} // namespace capview
