#include "model/base/counts.h"
#include "views/common/fold_mark.h"
#include "views/common/lettering.h"
#include "views/time/timeline.h"

#include <QScrollBar>

#include <cmath>

namespace capview {
namespace {

/// Greys, since colour means cost everywhere else.
struct Shades {
    QColor waiting, running, marked;

    Shades(const QPalette& palette, bool isChosen)
        : waiting(mixed(palette.base().color(), palette.text().color(), isChosen ? 0.11 : 0.06)),
          running(mixed(palette.base().color(), palette.text().color(), isChosen ? 0.6 : 0.32)),
          marked(mixed(palette.base().color(), palette.highlight().color(), isChosen ? 1 : 0.6)) {}
};

/// Each pixel is as solid as its share. The least share still shows, or a short burst would be lost in a long run.
void paintStrip(QPainter& painter, const QRect& rect, const std::vector<float>& shares, const QColor& colour,
                int least) {
    std::array<QRgb, 256> tints{};
    for (int step = 0, rgb = static_cast<int>(colour.rgb()); step < 256; step += 15)
        tints[step] = qPremultiply(
            qRgba(qRed(rgb), qGreen(rgb), qBlue(rgb), least + qRound((255 - least) * std::sqrt(step / 255.0))));
    QImage strip(static_cast<int>(shares.size()), 1, QImage::Format_ARGB32_Premultiplied);
    auto* pixel = reinterpret_cast<QRgb*>(strip.bits());
    for (const float share : shares)
        *pixel++ = share <= 0 ? 0 : tints[share >= 1 ? 255 : static_cast<int>(share * 17.99F) * 15];
    painter.drawImage(rect, strip);
}

void paintBars(QPainter& painter, const QRect& rect, const std::vector<float>& sums, float most, const QColor& colour) {
    for (int x = 0; x < std::ssize(sums); ++x) {
        const int height = std::clamp(qRound(sums[x] / most * static_cast<float>(rect.height())), 1, rect.height());
        if (sums[x] > 1e-6)
            painter.fillRect(rect.left() + x, rect.bottom() + 1 - height, 1, height, colour);
    }
}

} // namespace

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    if (!state_ || lanes_.empty())
        return;
    QPainter painter(viewport());
    if (showsLanes()) {
        painter.setClipRect(0, lanesTop(), viewport()->width(), lanesBottom() - lanesTop());
        const std::size_t first = verticalScrollBar()->value() / laneHeight_;
        std::size_t end = first;
        for (; end < lanes_.size() && laneRect(end).top() < lanesBottom(); ++end)
            paintLane(painter, lanes_[end], laneRect(end).adjusted(0, 0, 0, -1));
        paintNames(painter, first, end);
        painter.setClipping(false);
    }
    paintRuler(painter);
    paintSum(painter);
    std::vector<TimeRange> ranges;
    if (range())
        ranges.push_back(*range());
    if (const std::optional<Baseline>& baseline = state_->recipe().baseline; baseline && baseline->range)
        ranges.push_back(onClock(*baseline->range));
    paintVeil(painter, ranges, lanesBottom());
    paintFoot(painter);
}

void Timeline::paintSum(QPainter& painter) const {
    const Lettering& lettering = smallLettering();
    const QRect row(0, rulerHeight() + 2, viewport()->width(),
                    (showsLanes() ? lanesTop() : lanesBottom()) - rulerHeight() - 4);
    const auto name = [&](const QRect& rect, std::string_view text) {
        lettering.draw(painter, rect, Qt::AlignLeft, lettering.elided(text, gutter() - rect.left() - 4));
    };
    painter.setPen(palette().text().color());
    if (lanes_.size() == 1) {
        name(row.adjusted(kMargin, 0, 0, 0), lanes_[0].label);
        return paintLane(painter, lanes_[0], row);
    }
    paintFoldMark(painter, {kMargin + 3, row.center().y() + 1.0}, !isFolded_);
    name(row.adjusted(kMargin + 12, 0, 0, 0), formatCount(std::ssize(lanes_)) + " " + profile_->sectionKind);
    const Shades shades(palette(), true);
    const QRect plot(gutter(), row.top(), axis().width, row.height());
    if (running_)
        paintBars(painter, plot, running_->sumOfThreads(axis()), mostRunning_, shades.running);
    if (!marks_)
        return;
    // Threads that wait are marked too, so these may be far more than ever run at once.
    const std::vector<float> marked = marks_->sumOfThreads(axis());
    paintBars(painter, plot.adjusted(0, plot.height() / 2, 0, 0), marked, std::max(usualPeak(marked), mostRunning_),
              shades.marked);
}

void Timeline::paintLane(QPainter& painter, const Lane& lane, QRect rect) const {
    const Shades shades(palette(), isChosen(lane));
    rect = {gutter(), rect.top(), axis().width, rect.height()};
    const int born = static_cast<int>(xOf(lane.life.start)), gone = std::max(born + 1, qRound(xOf(lane.life.end)));
    painter.fillRect(rect & QRect(born, rect.top(), gone - born, rect.height()), shades.waiting);
    if (running_)
        paintStrip(painter, rect, running_->shares(axis(), {&lane.section, 1}), shades.running, 40);
    // Marks take only half of the lane, so that it still shows whether the function ran or waited.
    if (marks_)
        paintStrip(painter, rect.adjusted(0, rect.height() / 2, 0, 0), marks_->shares(axis(), {&lane.section, 1}),
                   shades.marked, 120);
}

void Timeline::paintNames(QPainter& painter, std::size_t first, std::size_t end) const {
    const Lettering& lettering = smallLettering();
    const bool isRoomy = laneHeight_ >= static_cast<int>(lettering.height()) - 1;
    double free = lanesTop() - 1;
    for (std::size_t index = first; index < end; ++index) {
        const Lane& lane = lanes_[index];
        const QRect rect = laneRect(index);
        if (isChosen(lane))
            painter.fillRect(0, rect.top(), 3, rect.height(), palette().highlight());
        // Thin lanes are named by their group, as far as there is room.
        const bool isGrouped = !isRoomy && !lane.group.empty();
        if (isGrouped && index > first && lanes_[index - 1].group == lane.group)
            continue;
        painter.setPen((isChosen(lane) ? palette().text() : palette().placeholderText()).color());
        const double top =
            isRoomy ? rect.center().y() + 0.5 - lettering.height() / 2 : std::max<double>(rect.top() - 2, free);
        if (!isRoomy && top > rect.top() + lettering.height())
            continue;
        lettering.draw(painter, QRectF(kMargin, top, gutter(), lettering.height()), Qt::AlignLeft,
                       lettering.elided(isGrouped ? lane.group : lane.label, gutter() - kMargin - 4));
        free = top + lettering.height() - 2;
    }
}

void Timeline::paintFoot(QPainter& painter) const {
    const Lettering& lettering = smallLettering();
    const Shades shades(palette(), true);
    QRectF room(gutter(), lanesBottom(), axis().width, footHeight());
    painter.setPen(palette().placeholderText().color());
    const auto explain = [&](const QColor& colour, const std::string& text) {
        painter.fillRect(QRectF(room.left(), room.center().y() - 4, 8, 8), colour);
        const std::string shown = lettering.elided(text, std::min(room.width(), lettering.height() * 18) - 12);
        lettering.draw(painter, room.adjusted(12, 0, 0, 0), Qt::AlignLeft, shown);
        room.setLeft(room.left() + lettering.width(shown) + 24);
    };
    const bool isMemory = profile_->metrics[profile_->defaultMetric].isMemory();
    explain(shades.running, isMemory ? "allocating" : "running");
    explain(shades.waiting, isMemory ? "not allocating" : "waiting");
    if (!markedName_.empty())
        explain(shades.marked, "in " + markedName_);
    const std::optional<Baseline>& baseline = state_->recipe().baseline;
    const bool isComparing = baseline && baseline->range;
    const char* hint =
        isComparing ? "Drag to choose the range to compare with"
        : !range()  ? (isZoomed() ? "Double-click to see the whole run" : "Drag to choose a range. Ctrl+wheel zooms")
                    : "Double-click zooms. Shift+drag compares with another range";
    if (lettering.width(hint) < room.width())
        lettering.draw(painter, room, Qt::AlignRight, hint);
}

} // namespace capview
