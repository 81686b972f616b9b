#include "model/query/function_costs.h"

#include "model/base/pages.h"
#include "model/base/prefetch.h"
#include "model/base/progress.h"
#include "model/profile/outermost_calls.h"

#include <algorithm>

namespace capview {

void FunctionCost::setPercentiles(const LengthSpread& spread) {
    constexpr double kLeastPercentKnown = 90;
    if (calls <= 0 || shareOf(spread.calls(), calls) < kLeastPercentKnown)
        return;
    const auto lengthAt = [&](int percent) {
        const Cost length = std::max(spread.percentile(percent), lengths.shortest);
        return lengths.longest == kUnknown ? length : std::min(length, lengths.longest);
    };
    p50 = lengthAt(50);
    p99 = lengthAt(99);
}

std::optional<double> FunctionCost::selfPerCall() const {
    if (calls <= 0 || marks & SelfUnknown)
        return std::nullopt;
    return static_cast<double>(self) / static_cast<double>(calls);
}

std::optional<double> FunctionCost::totalPerCall() const {
    if (calls <= 0 || marks & TotalUnknown)
        return std::nullopt;
    return everyLevel / static_cast<double>(calls);
}

std::vector<FunctionCost> functionCosts(std::span<const CallTree* const> trees, const FunctionTable& functions,
                                        std::size_t metric) {
    struct Seen {
        std::uint32_t row = ~0U;
        OutermostCalls outermost;
    };
    std::vector<Seen> seen(functions.size());
    std::vector<FunctionCost> rows;
    std::size_t nodes = 0;
    for (const CallTree* tree : trees)
        nodes += tree->size();
    rows.reserve(std::min(nodes, functions.size()));
    RoomAhead room;
    std::vector<LengthSpread> spreads;
    std::uint64_t offset = 0;
    Cost programSelf = 0;
    for (const CallTree* tree : trees) {
        const CostColumns& cost = tree->costs[metric];
        const bool hasLengths = !tree->lengths.empty() && metric == 0;
        for (NodeId node = 1; node < tree->size(); stopIfCancelled(++node)) {
            // Calls land all over the list, so their rows are asked for early.
            if (constexpr NodeId kAhead = 8; node + 2 * kAhead < tree->size()) {
                prefetch(&seen[tree->function[node + 2 * kAhead]]);
                if (const std::uint32_t soon = seen[tree->function[node + kAhead]].row; soon != ~0U) {
                    prefetch(&rows[soon]);
                    prefetch(&rows[soon].lengths.longest);
                }
            }
            const FunctionId function = tree->function[node];
            Seen& state = seen[function];
            if (state.row == ~0U) {
                state = {static_cast<std::uint32_t>(rows.size())};
                rows.push_back({.function = function});
                room.keep(rows.size(), rows);
            }
            FunctionCost& row = rows[state.row];
            row.marks |= tree->marks[node];
            addOrUnknown(row.calls, tree->shownCalls(node));
            addTo(row.self, cost.self[node]);
            row.everyLevel += static_cast<double>(cost.total[node]);
            if (state.outermost.admit(*tree, node, offset))
                addTo(row.total, cost.total[node]);
            if (hasLengths)
                row.lengths.merge(tree->lengths[node]);
            if (metric == 0 && !tree->spreads.empty()) {
                spreads.resize(rows.size());
                spreads[state.row].merge(tree->spreads[node]);
            }
        }
        offset += tree->size();
        addTo(programSelf, cost.self[kRoot]);
    }
    for (std::size_t index = 0; index < spreads.size(); ++index)
        rows[index].setPercentiles(spreads[index]);
    if (programSelf != 0)
        rows.push_back({.function = kProgramFunction, .calls = kUnknown, .self = programSelf, .total = programSelf});
    return rows;
}

std::vector<FunctionCost> functionCosts(const CallGraph& graph, std::size_t metric) {
    std::vector<FunctionCost> rows;
    rows.reserve(graph.function.size());
    for (std::size_t row = 0; row < graph.function.size(); ++row) {
        const Cost total = graph.costs[metric].total[row];
        rows.push_back({.function = graph.function[row],
                        .calls = graph.calls.empty() ? kUnknown : graph.calls[row],
                        .self = graph.costs[metric].self[row],
                        .total = total,
                        .everyLevel = static_cast<double>(total)});
    }
    return rows;
}

} // namespace capview
