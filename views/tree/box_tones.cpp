#include "views/tree/box_tones.h"

#include "model/base/parallel.h"

namespace capview {
namespace {

constexpr std::size_t kBlock = 2048;

} // namespace

BoxFills BoxTones::fillsOf(const Scene& scene, const TreeLayout& layout) {
    const bool areFew = layout.rowCount() < kBlock;
    if (!areFew)
        cover(scene, layout);
    BoxFills fills(layout.columnCount());
    layout.forEachColumn([&](std::size_t column) {
        const std::span boxes = layout.column(column);
        fills[column].resize(boxes.size());
        if (areFew)
            for (std::size_t index = 0; index < boxes.size(); ++index)
                scene.fillTones(boxes[index].node, std::span(fills[column]).subspan(index, 1));
        else
            std::ranges::transform(boxes, fills[column].begin(),
                                   [tones = tones_.data()](TreeLayout::Box box) { return tones[box.node]; });
    });
    return fills;
}

void BoxTones::cover(const Scene& scene, const TreeLayout& layout) {
    if (tones_.size() != scene.slice->tree().size())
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
