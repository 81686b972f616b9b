#pragma once

#include <QFontInfo>
#include <QRectF>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace capview {

/// Maps the layout's grid to pixels.
struct TreeCamera {
    /// The Zoom switch's small boxes.
    static constexpr double kSmallScale = 0.15;
    /// From here up, a box shows all its fields.
    static constexpr double kLeastFullScale = 0.8;
    static constexpr double kLargestScale = 2.5;
    static constexpr double kMargin = 14;

    double em = 13; ///< The font's size in pixels, which sets the size of a full box.
    bool isClassic = true;
    double scale = 1; ///< 1 is a full box.
    /// A tall tree keeps its columns this wide while its rows shrink on, and a long one its rows.
    QSizeF leastPitch{0, 0};
    QPointF origin{kMargin, kMargin}; ///< Where the program node's cell starts.

    static TreeCamera of(const QFont& font, bool isClassic) {
        return {static_cast<double>(QFontInfo(font).pixelSize()), isClassic};
    }
    QFont sized(QFont font, double ems) const {
        font.setPixelSize(std::max(1, qRound(em * ems)));
        return font;
    }

    QSizeF fullPitch() const { return {em * 17.6, em * (isClassic ? 5.7 : 3.9)}; }
    QSizeF pitch() const { return (fullPitch() * scale).expandedTo(leastPitch); }
    QSizeF gap() const { return {pitch().width() * 0.16, pitch().height() * (isClassic ? 0.11 : 0.14)}; }
    /// Of a box that takes one cell.
    QSizeF boxSize() const { return pitch() - gap(); }
    QRectF box(const QRectF& cells) const {
        return {pointOf(cells.topLeft()),
                QSizeF(cells.width() * pitch().width(), cells.height() * pitch().height()) - gap()};
    }
    /// On whole pixels.
    QRectF sharpBox(const QRectF& cells) const {
        const QRectF exact = box(cells);
        return {QPointF(std::round(exact.x()), std::round(exact.y())), exact.size().toSize()};
    }
    /// Of a line of text in a compact box.
    double lineHeight() const { return pitch().height() / 3; }
    /// What one of a run's lines takes of its box. The last has the figures too.
    QRectF partOf(const QRectF& box, std::size_t line, std::size_t lines) const {
        const double padding = (boxSize().height() - 2 * lineHeight()) / 2;
        const auto topOf = [&](std::size_t at) {
            return at == 0 ? box.top() : std::round(box.top() + padding + static_cast<double>(at) * lineHeight());
        };
        return {QPointF(box.left(), topOf(line)),
                QPointF(box.right(), line + 1 < lines ? topOf(line + 1) : box.bottom())};
    }

    QPointF pointOf(QPointF cell) const {
        return origin + QPointF(cell.x() * pitch().width(), cell.y() * pitch().height());
    }
    QPointF cellAt(QPointF point) const {
        return {(point.x() - origin.x()) / pitch().width(), (point.y() - origin.y()) / pitch().height()};
    }
    QRectF cellsIn(const QRectF& view) const { return {cellAt(view.topLeft()), cellAt(view.bottomRight())}; }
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
