#pragma once

#include "views/tree/tree_layout.h"

namespace capview {

/// By column, and then as the layout has its boxes. One that a search dims is unknown.
using BoxFills = std::vector<std::vector<Tone>>;

/// The fills of a layout's boxes, for pictures of millions of them. They are worked out for neighbouring nodes at a
/// time, so a collapsed tree costs next to nothing and an expanded one is read in order.
class BoxTones {
public:
    BoxFills fillsOf(const Scene& scene, const TreeLayout& layout);
    /// The tree or its colours have changed.
    void forget() { known_.clear(); }

private:
    /// Works out those of the layout's boxes that are not known yet.
    void cover(const Scene& scene, const TreeLayout& layout);

    Zeroed<Tone> tones_;
    std::vector<char> known_; ///< By block of nodes.
};

} // namespace capview
