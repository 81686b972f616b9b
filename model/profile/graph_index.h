#pragma once

#include "model/profile/call_graph.h"

namespace capview {

/// A graph's arcs by caller, and its functions in groups: each cycle is a group, and so is each other function.
/// Groups are numbered callees first, so an arc never leads to a later group.
class GraphIndex {
public:
    explicit GraphIndex(const CallGraph& graph);

    std::span<const ArcId> arcsFrom(GraphRow row) const { return part(arcs_, firstArc_, row); }
    std::uint32_t groupCount() const { return static_cast<std::uint32_t>(firstMember_.size() - 1); }
    std::uint32_t groupOf(GraphRow row) const { return group_[row]; }
    std::span<const GraphRow> members(std::uint32_t group) const { return part(members_, firstMember_, group); }
    /// A function that calls only itself is not in a cycle.
    bool isInCycle(GraphRow row) const { return members(group_[row]).size() > 1; }
    bool hasCycles() const { return groupCount() < group_.size(); }

private:
    using Column = std::vector<std::uint32_t>;
    static std::span<const std::uint32_t> part(const Column& all, const Column& starts, std::uint32_t index) {
        return {all.data() + starts[index], all.data() + starts[index + 1]};
    }
    void findGroups(const CallGraph& graph);

    Column arcs_, firstArc_, group_, members_, firstMember_{0};
};

} // namespace capview
