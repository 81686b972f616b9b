#pragma once

#include "model/query/slice.h"

#include <QString>

namespace capview {

enum class SearchSyntax { Text, RegularExpression };

struct Matches {
    std::vector<bool> functions; ///< By `FunctionId`, for every function of the profile.
    std::vector<NodeId> nodes;   ///< In the tree's order.
    std::size_t count = 0;       ///< Of the matching functions in the slice's list.
    Cost total = 0;              ///< With callees. A match inside another counts once.
    bool isTotalEstimated = false;
    QString error; ///< Why the pattern is not valid. Nothing matches then.
};

/// Searches the readable names of a slice, quickly enough for every keystroke. Make it once, off the GUI thread: it
/// demangles every name. It is safe to share between threads.
class NameSearch {
public:
    explicit NameSearch(SharedSlice slice);

    /// Case is ignored. An empty pattern matches nothing.
    Matches search(const QString& pattern, SearchSyntax syntax = SearchSyntax::Text) const;

private:
    SharedSlice slice_;
};

} // namespace capview
