#pragma once

#include <QFontMetricsF>
#include <QRawFont>

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>

class QPainter;

namespace capview {

/// Measures and draws short labels in one font. A frame holds a thousand of them, and shaping each would take most
/// of its time, so plain text is set from a table of glyphs; other scripts, and vector output, go through QPainter.
class Lettering {
public:
    /// Shared within the calling thread.
    static const Lettering& of(const QFont& font);
    /// Fonts must go before their thread does. A worker calls this; for the GUI thread it is arranged.
    static void releaseAll();
    explicit Lettering(const QFont& font);

    double height() const { return metrics_.height(); }
    double width(std::string_view text) const;

    /// The text, cut with an ellipsis if it is wider.
    std::string elided(std::string_view text, double room) const;
    /// A function's name, shortened in steps until it fits.
    std::string fittedName(std::string_view name, double room) const;

    /// In the painter's pen colour, centred vertically.
    void draw(QPainter& painter, const QRectF& rect, Qt::Alignment alignment, std::string_view text) const;
    /// A function's name, with a figure to the right if there is ample room. Only then is `figure` called.
    void drawName(QPainter& painter, QRectF room, std::string_view name,
                  const std::function<std::string()>& figure) const;
    /// From the left. Each figure is there whole or not at all, so those that matter most should come first.
    void drawFigures(QPainter& painter, QRectF line, std::span<const std::string> figures) const;

private:
    struct Glyph {
        quint32 index = 0;
        double advance = 0;
    };
    /// Removes one character from the text. Null if the table does not have it.
    const Glyph* takeGlyph(std::string_view& text) const;

    QFont font_;
    QFontMetricsF metrics_;
    QRawFont rawFont_;
    std::array<Glyph, 128> ascii_;
    std::vector<std::pair<std::string, Glyph>> signs_;
};

} // namespace capview
