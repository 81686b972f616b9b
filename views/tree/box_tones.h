#pragma once

#include "views/tree/tree_layout.h"

namespace capview {

/// By column, and then as the layout has its boxes. One that a search dims is unknown.
using BoxFills = std::vector<std::vector<Tone>>;

/// Works out the fills of a layout's boxes. Where there are many, it does neighbouring nodes at a time and keeps them,
/// so that the tree is read in order and only once.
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
