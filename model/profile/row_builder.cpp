#include "model/profile/row_builder.h"

#include "model/base/limits.h"

#include <algorithm>
#include <utility>

namespace capview {
namespace {

constexpr NodeId kLargeTree = 16 << 10;

} // namespace

void RowBuilder::closeFrom(std::uint32_t depth) {
    // No row is less deep than its place. Unless callers are missing, this leaves nothing for the loop, whose end the
    // processor could not foresee.
    open_.erase(open_.begin() + std::min<std::ptrdiff_t>(depth, std::ssize(open_)), open_.end());
    while (!open_.empty() && open_.back().depth >= depth)
        open_.pop_back();
}

NodeId RowBuilder::add(const Row& row) {
    closeFrom(row.depth);
    const NodeId node = tree_.append(open_.empty() ? kRoot : open_.back().node, row.function);
    open_.push_back({node, row.depth});
    room_.keep(node, tree_.function, tree_.parent, tree_.end, tree_.depth, tree_.costs[0].self, tree_.costs[0].total,
               tree_.calls, tree_.lengths);
    const Cost self = row.self == kUnknown ? 0 : row.self;
    tree_.costs[0].self[node] = self;
    tree_.costs[0].total[node] = row.total == kUnknown ? self : row.total;
    tree_.calls[node] = row.calls;
    tree_.lengths[node] = row.lengths;
    tree_.marks[node] = (row.incomplete ? Incomplete : 0) | (row.self == kUnknown ? SelfUnknown : 0) |
                        (row.total == kUnknown ? TotalUnknown : 0);
    return node;
}

void RowBuilder::expect(std::size_t rows) {
    // Room that is not used costs only addresses, but each of many trees could ask for as much.
    if (tree_.size() >= kLargeTree && !std::exchange(hasReserved_, true))
        tree_.reserve(std::min(tree_.size() + rows, limits::kNodes + 1));
}

CallTree RowBuilder::finish() {
    open_.clear();
    std::vector<Cost>& total = tree_.costs[0].total;
    for (NodeId node = tree_.size() - 1; node > kRoot; --node) {
        const NodeId parent = tree_.parent[node];
        tree_.end[parent] = std::max(tree_.end[parent], tree_.end[node]);
        // A total that the file does not give is at least what is known below it.
        if (parent == kRoot || tree_.marks[parent] & TotalUnknown)
            addTo(total[parent], total[node]);
    }
    // A copy of a small tree has no room to spare, and leaves the grown columns for the next one.
    CallTree tree = tree_.size() < kLargeTree ? CallTree(tree_) : std::move(tree_);
    static const CallTree empty(kColumns);
    tree_ = empty;
    return tree;
}

} // namespace capview
