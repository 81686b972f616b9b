#include "model/profile/row_builder.h"

#include <utility>

namespace capview {

void RowBuilder::closeFrom(std::uint64_t depth) {
    std::vector<Cost>& total = tree_.costs[0].total;
    for (; !open_.empty() && open_.back().depth >= depth; open_.pop_back()) {
        const NodeId node = open_.back().node;
        const NodeId parent = tree_.parent[node];
        tree_.end[node] = tree_.size();
        // A total that the file does not give is at least what is known below it.
        if (parent == kRoot || tree_.marks[parent] & TotalUnknown)
            addTo(total[parent], total[node]);
    }
}

NodeId RowBuilder::add(const Row& row) {
    closeFrom(row.depth);
    const NodeId node = tree_.append(open_.empty() ? kRoot : open_.back().node, row.function);
    open_.push_back({node, row.depth});
    const Cost self = row.self == kUnknown ? 0 : row.self;
    tree_.costs[0].self[node] = self;
    tree_.costs[0].total[node] = row.total == kUnknown ? self : row.total;
    tree_.calls[node] = row.calls;
    tree_.lengths[node] = row.lengths;
    tree_.marks[node] = (row.incomplete ? Incomplete : 0) | (row.self == kUnknown ? SelfUnknown : 0) |
                        (row.total == kUnknown ? TotalUnknown : 0);
    return node;
}

CallTree RowBuilder::finish() {
    closeFrom(0);
    tree_.end[kRoot] = tree_.size();
    return std::exchange(tree_, CallTree(tree_.columns()));
}

} // namespace capview
