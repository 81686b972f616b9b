#pragma once

#include "model/base/zeroed.h"
#include "model/query/slice.h"

namespace capview {

/// How the tree on show relates to the whole tree of its section, and both to those shown before.
struct Lineage {
    SharedSlice whole, shown;
    /// Whether the tree on show was made from that one. A comparison's and a new estimate are not.
    bool isDescendant = false;
    bool hasSameWhole = false; ///< As the one before.
    /// For each node of the whole tree, its box. Empty if the whole tree is on show.
    std::vector<NodeId> boxes;
    /// For each node of the tree before, the same call now: of the whole tree, and of the one on show. Empty where
    /// they are not needed.
    std::vector<NodeId> carriedWhole, carriedShown;

    Lineage() = default;
    /// `before` may be null.
    Lineage(SharedSlice wholeSlice, SharedSlice shownSlice, const Lineage* before);
};

/// Which boxes are expanded. That is remembered for the whole tree, so it outlasts any focus or fold.
class Expansion {
public:
    using Flags = Zeroed<std::uint8_t>;
    enum Flag : std::uint8_t {
        Expanded = 1,
        StandsAlone = 2, ///< It shares no box with the callee that it passes its cost to.
        ShowsCold = 4,   ///< Its cold callees have a box each.
        WhollyOpen = Expanded | StandsAlone | ShowsCold,
    };

    /// By node of the tree on show. Whoever shows it changes them in place.
    const std::shared_ptr<Flags>& shown() const { return shown_; }

    void moveOn(const Lineage* before, const Lineage& now);

private:
    std::shared_ptr<Flags> shown_ = std::make_shared<Flags>();
    std::shared_ptr<Flags> whole_ = shown_; ///< The same as `shown_` while the whole tree is on show.
};

} // namespace capview
