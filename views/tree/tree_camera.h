#pragma once

#include <QRectF>

#include <algorithm>
#include <cstdint>

namespace capview {

/// Maps the layout's grid to pixels.
struct TreeCamera {
    /// The Zoom switch's small boxes.
    static constexpr double kSmallScale = 0.15;
    /// From here up, a box shows all nine fields.
    static constexpr double kLeastFullScale = 0.8;
    static constexpr double kLargestScale = 2.5;
    static constexpr double kMargin = 14;

    double em = 13;   ///< The font's size in pixels, which sets the size of a full box.
    double scale = 1; ///< 1 is a full box.
    /// A tall tree keeps its columns this wide while its rows shrink on, and a long one its rows.
    QSizeF leastPitch{0, 0};
    QPointF origin{kMargin, kMargin}; ///< Where the program node's cell starts.

    QSizeF fullPitch() const { return {em * 16.6, em * 5.7}; }
    QSizeF pitch() const { return (fullPitch() * scale).expandedTo(leastPitch); }
    QSizeF boxSize() const { return {pitch().width() * 0.89, pitch().height() * 0.89}; }
    QRectF box(double column, double row) const { return {pointOf({column, row}), boxSize()}; }

    QPointF pointOf(QPointF cell) const {
        return origin + QPointF(cell.x() * pitch().width(), cell.y() * pitch().height());
    }
    QPointF cellAt(QPointF point) const {
        return {(point.x() - origin.x()) / pitch().width(), (point.y() - origin.y()) / pitch().height()};
    }
    /// Moves the picture so that a place on the grid is at a point.
    void pin(QPointF cell, QPointF point) { origin += point - pointOf(cell); }

    /// Too small to draw boxes one by one.
    bool isDense() const { return pitch().height() < 4 || pitch().width() < 6; }
    bool showsText() const { return boxSize().height() >= em && boxSize().width() >= em * 3; }
};

/// The cells from `first` up to but not including `last`.
struct CellSpan {
    std::uint32_t first, last;

    /// Those of `count` cells that the stretch from `from` to `to` touches.
    static CellSpan within(double from, double to, std::uint32_t count) {
        const auto cell = [count](double at) { return static_cast<std::uint32_t>(std::clamp<double>(at, 0, count)); };
        return {cell(from), cell(to + 1)};
    }
};

} // namespace capview
