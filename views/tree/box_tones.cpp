#include "views/tree/box_tones.h"

#include "model/base/parallel.h"

namespace capview {
namespace {

constexpr std::size_t kBlock = 2048;

} // namespace

void BoxTones::cover(const Scene& scene, const TreeLayout& layout) {
    if (known_.empty())
        tones_ = Zeroed<Tone>(scene.slice->tree().size());
    known_.resize((tones_.size() + kBlock - 1) / kBlock);
    std::vector<NodeId> starts;
    const auto want = [&](std::size_t block) {
        if (!std::exchange(known_[block], true))
            starts.push_back(block * kBlock);
    };
    if (layout.rowCount() > tones_.size() / 8) {
        // Nearly all blocks have a box, and finding the others would take longer than doing them.
        for (std::size_t block = 0; block < known_.size(); ++block)
            want(block);
    } else {
        for (std::uint32_t column = 0; column < layout.columnCount(); ++column)
            for (const TreeLayout::Box& box : layout.column(column))
                want(box.node / kBlock);
    }
    parallelFor(starts.size(), [&](std::size_t block) {
        const NodeId first = starts[block];
        scene.fillTones(first, std::span(tones_).subspan(first, std::min(kBlock, tones_.size() - first)));
    });
}

} // namespace capview
