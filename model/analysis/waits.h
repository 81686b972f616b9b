#pragma once

#include "model/query/slice.h"

namespace capview {

enum class Wait : std::uint8_t { None, Join, Sleep, Lock, Condition, InputOutput };

/// What a well-known function of a system or a runtime waits for, told from its readable name.
Wait waitOf(std::string_view name);

/// The calls in which a slice waits. It has none if its metric stands still while a thread waits.
class Waits {
public:
    explicit Waits(const Slice& slice);

    /// `None` also for a function whose cost is too small to matter.
    Wait of(FunctionId function) const { return kinds_[function]; }
    /// The waiting calls that are inside no other, in the tree's order.
    const std::vector<NodeId>& nodes() const { return nodes_; }
    /// The cost of those from `first` up to, but without, `last`.
    Cost costBetween(NodeId first, NodeId last) const { return sumBetween(costBefore_, first, last); }
    bool isInside(NodeId node) const { return waitAround(node).has_value(); }

    /// Whether it is in a wait for work: for a condition or a request, in a thread other than the main one.
    bool isIdle(NodeId node) const;
    Cost idleCostBetween(NodeId first, NodeId last) const { return sumBetween(idleBefore_, first, last); }

private:
    Cost sumBetween(const std::vector<Cost>& before, NodeId first, NodeId last) const;
    /// Its place in `nodes_`.
    std::optional<std::size_t> waitAround(NodeId node) const;

    std::vector<Wait> kinds_;
    std::vector<NodeId> nodes_, ends_;
    std::vector<Cost> costBefore_{0}, idleBefore_{0};
};

} // namespace capview
