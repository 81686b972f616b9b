#pragma once

#include "model/query/slice.h"

namespace capview {

enum class Wait : std::uint8_t { None, Join, Sleep, Lock, InputOutput };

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
    Cost costBetween(NodeId first, NodeId last) const;

private:
    std::vector<Wait> kinds_;
    std::vector<NodeId> nodes_;
    std::vector<Cost> costBefore_{0};
};

} // namespace capview
