#include "views/source/jump_arrows.h"

#include "views/common/colour_scale.h"

#include <QPainter>
#include <QPalette>

#include <algorithm>

namespace capview {
namespace {

/// An arrow that finds no lane among these shows only while one of its ends is selected.
constexpr int kMostLanes = 7;
constexpr int kLaneWidth = 5, kHead = 5;

} // namespace

JumpArrows::JumpArrows(const std::vector<CodeRow>& rows) {
    std::map<code::Address, int> rowOf;
    for (int row = 0; row < std::ssize(rows); ++row)
        if (rows[row].address != 0)
            rowOf.emplace_hint(rowOf.end(), rows[row].address, row);
    for (int row = 0; row < std::ssize(rows); ++row)
        if (const auto target = rowOf.find(rows[row].jumpTarget); target != rowOf.end())
            arrows_.push_back({row, target->second, 0, rows[row].taken > 0});
    std::ranges::stable_sort(arrows_, {}, [](const Arrow& arrow) { return std::abs(arrow.to - arrow.from); });

    std::vector<std::map<int, int>> taken(kMostLanes); // The first row of each stretch, by its last.
    for (Arrow& arrow : arrows_) {
        const auto [top, bottom] = std::minmax(arrow.from, arrow.to);
        for (; arrow.lane < kMostLanes; ++arrow.lane) {
            std::map<int, int>& lane = taken[arrow.lane];
            if (const auto next = lane.lower_bound(top); next == lane.end() || next->second > bottom) {
                lane.emplace(bottom, top);
                break;
            }
        }
        lanes_ = std::max(lanes_, arrow.lane + 1);
    }
}

int JumpArrows::width() const {
    return lanes_ == 0 ? 0 : lanes_ * kLaneWidth + kHead + 2;
}

int JumpArrows::targetOf(int row) const {
    const auto found = std::ranges::find(arrows_, row, &Arrow::from);
    return found == arrows_.end() ? -1 : found->to;
}

void JumpArrows::paint(QPainter& painter, int right, int first, int last, int current,
                       const std::function<int(int row)>& middleOf, const QPalette& palette) const {
    painter.setRenderHint(QPainter::Antialiasing);
    for (const bool isCurrent : {false, true})
        for (const Arrow& arrow : arrows_) {
            if (isCurrent != (arrow.from == current || arrow.to == current) || std::max(arrow.from, arrow.to) < first ||
                std::min(arrow.from, arrow.to) > last || (arrow.lane == kMostLanes && !isCurrent))
                continue;
            const QColor colour =
                isCurrent ? palette.link().color()
                          : mixed(palette.base().color(), palette.text().color(), arrow.isTaken ? 0.8 : 0.35);
            const double x = right - kHead - (arrow.lane + 1) * kLaneWidth + 0.5;
            const double from = middleOf(std::clamp(arrow.from, first - 1, last + 1)) + 0.5;
            const double to = middleOf(std::clamp(arrow.to, first - 1, last + 1)) + 0.5;
            painter.setPen(QPen(colour, isCurrent ? 2 : 1));
            painter.drawPolyline(QPolygonF({QPointF(right - 2, from), {x, from}, {x, to}, QPointF(right - kHead, to)}));
            painter.setPen(Qt::NoPen);
            painter.setBrush(colour);
            painter.drawPolygon(QPolygonF(
                {QPointF(right, to), QPointF(right - kHead - 1, to - 3.5), QPointF(right - kHead - 1, to + 3.5)}));
        }
}

} // namespace capview
