#pragma once

#include "views/tree/tree_layout.h"

namespace capview {

/// The fills of a layout's boxes, for pictures of millions of them. They are worked out for neighbouring nodes at a
/// time, so a collapsed tree costs next to nothing and an expanded one is read in order.
class BoxTones {
public:
    /// Works out those of the layout's boxes that are not known yet.
    void cover(const Scene& scene, const TreeLayout& layout);
    void forget() { known_.clear(); }

    /// For a covered node. One that a search dims is unknown.
    Tone operator[](NodeId node) const { return tones_[node]; }

private:
    Zeroed<Tone> tones_;
    std::vector<char> known_; ///< By block of nodes.
};

} // namespace capview
