#pragma once

#include "views/common/lettering.h"
#include "views/state/scene.h"

#include <unordered_map>
#include <unordered_set>

namespace capview {

/// The names in a tree's boxes. Siblings whose short names are the same show what differs.
class BoxNames {
public:
    BoxNames() = default;
    explicit BoxNames(SharedSlice slice) : slice_(std::move(slice)) {}

    /// The room in which it reads well.
    double wantedWidth(NodeId node, const Lettering& lettering) const;
    /// `isBrief` leaves out arguments even where they would fit.
    std::string fitted(NodeId node, const Lettering& lettering, double room, bool isBrief) const;

private:
    struct Forms {
        std::string plain, scoped, bare;
    };
    const Forms& formsOf(NodeId node) const;
    /// Null unless a sibling looks the same.
    const std::string* distinctName(NodeId node) const;
    void nameTwins(std::span<const NodeId> twins) const;

    SharedSlice slice_;
    mutable std::unordered_map<FunctionId, Forms> forms_;
    mutable std::unordered_set<NodeId> comparedCallers_;
    mutable std::unordered_map<NodeId, std::string> distinct_;
};

} // namespace capview
