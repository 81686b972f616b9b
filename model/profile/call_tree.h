#pragma once

#include "model/base/cost.h"
#include "model/profile/function_table.h"
#include "model/profile/length_spread.h"

#include <algorithm>
#include <span>
#include <vector>

namespace capview {

using NodeId = std::uint32_t;

/// The program node.
constexpr NodeId kRoot = 0;
constexpr NodeId kNoNode = ~NodeId{0};

enum Mark : std::uint8_t {
    Incomplete = 1,    ///< The last call had not returned when the profile was taken.
    SelfUnknown = 2,   ///< The self cost is only the part that is known; show it as unknown.
    TotalUnknown = 4,  ///< The same for the total.
    Sampled = 8,       ///< Its calls were counted but not timed, so its time comes from samples.
    ReallyCalled = 16, ///< Its function has `Trait::Inlined`, but some or all of these calls were not inlined.
};

/// Which columns an input can fill. The others stay empty.
struct Columns {
    std::size_t metrics = 1;
    bool calls = false;
    bool callLengths = false;
    bool spreads = false;
};

struct CostColumns {
    std::vector<Cost> self, total;
};

/// The length of single calls, callees included, in the first metric. Shortest and longest include the first call.
struct CallLengths {
    Cost first = kUnknown, shortest = kUnknown, longest = kUnknown;

    /// Takes in the calls of a later row.
    void merge(const CallLengths& later) {
        first = first == kUnknown ? later.first : first;
        // Without a sign, an unknown length is greater than any other.
        shortest = static_cast<Cost>(std::min<std::uint64_t>(shortest, later.shortest));
        longest = std::max(longest, later.longest);
    }
};

/// A call tree as columns in pre-order, so that the subtree of `n` is the range `[n, end[n])`.
struct CallTree {
    std::vector<FunctionId> function;
    std::vector<NodeId> parent; ///< `kNoNode` for the root.
    std::vector<NodeId> end;
    std::vector<std::uint32_t> depth;
    std::vector<std::uint8_t> marks;
    std::vector<CostColumns> costs;    ///< One per metric. Never `kUnknown`: see `Mark`.
    std::vector<Count> calls;          ///< Empty if the input has none; single entries may be `kUnknown`.
    std::vector<CallLengths> lengths;  ///< Empty if the input has none.
    std::vector<LengthSpread> spreads; ///< The same. A spread may hold fewer calls than its node has.

    /// A tree of the program node alone.
    explicit CallTree(Columns columns = {});

    NodeId size() const { return static_cast<NodeId>(function.size()); }
    Columns columns() const { return {costs.size(), !calls.empty(), !lengths.empty(), !spreads.empty()}; }
    bool isLeaf(NodeId node) const { return end[node] == node + 1; }
    bool contains(NodeId ancestor, NodeId node) const { return ancestor <= node && node < end[ancestor]; }

    /// Figures for showing: `kUnknown` where they are not known.
    Cost shownSelf(NodeId node, std::size_t metric) const {
        return marks[node] & SelfUnknown ? kUnknown : costs[metric].self[node];
    }
    Cost shownTotal(NodeId node, std::size_t metric) const {
        return marks[node] & TotalUnknown ? kUnknown : costs[metric].total[node];
    }
    Count shownCalls(NodeId node) const { return calls.empty() ? kUnknown : calls[node]; }

    /// For `for (NodeId child : tree.children(node))`.
    struct Children {
        const NodeId* ends;
        NodeId current, last;

        Children begin() const { return *this; }
        Children end() const { return {ends, last, last}; }
        NodeId operator*() const { return current; }
        void operator++() { current = ends[current]; }
        bool operator!=(const Children& other) const { return current != other.current; }
    };
    Children children(NodeId node) const { return {end.data(), node + 1, end[node]}; }

    /// From the root down to `node`, both included.
    std::vector<NodeId> pathTo(NodeId node) const;

    /// For builders: makes room for this many nodes.
    void reserve(std::size_t nodes);
    /// For builders: adds a row with no cost, whose `end` is still to be set.
    NodeId append(NodeId parentNode, FunctionId nodeFunction);
    /// For builders: makes every total the sum of the self costs below it. Parents must precede their children.
    void sumTotals();
    /// For builders: adds metrics in which everything costs nothing, until there are this many.
    void fillMetrics(std::size_t metrics);
    /// For builders: puts the rows in pre-order, in which siblings keep their order. Parents must precede their
    /// children already. `places` gets each node's new id.
    void arrange(std::vector<NodeId>* places = nullptr);
};

/// The values of the given rows, or none of an empty column.
template <typename Value, typename Row>
std::vector<Value> gathered(const std::vector<Value>& column, const std::vector<Row>& rows) {
    std::vector<Value> result;
    if (column.empty())
        return result;
    result.reserve(rows.size());
    for (const Row row : rows)
        result.push_back(column[row]);
    return result;
}

} // namespace capview
