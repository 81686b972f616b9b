#include "views/common/lettering.h"

#include "model/io/scan.h"
#include "model/text/names.h"
#include "views/common/text.h"

#include <QCoreApplication>
#include <QGlyphRun>
#include <QPaintEngine>
#include <QPainter>

#include <cmath>
#include <map>

namespace capview {
namespace {

constexpr std::string_view kEllipsis = "…";

/// No room is wider than this many characters, so longer text need not be measured to its end.
constexpr std::size_t kLongestLabel = 2000;

using NameForms = std::array<std::string, static_cast<std::size_t>(Shortening::NoScopes) + 1>;

const NameForms& formsOf(std::string_view name) {
    constexpr std::size_t kMostKept = 20'000;
    thread_local std::unordered_map<std::size_t, NameForms> cache;
    if (cache.size() > kMostKept)
        cache.clear();
    NameForms& forms = cache[std::hash<std::string_view>()(name)];
    if (forms.front() != name) {
        forms.front() = name;
        for (std::size_t step = 1; step < forms.size(); ++step)
            forms[step] = shorten(name, static_cast<Shortening>(step));
    }
    return forms;
}

/// Qt's raw fonts serve only the thread that made them.
std::map<QFont, Lettering>& letteringsOfThread() {
    thread_local std::map<QFont, Lettering> all;
    return all;
}

} // namespace

const Lettering& Lettering::of(const QFont& font) {
    std::map<QFont, Lettering>& all = letteringsOfThread();
    if (all.empty())
        qAddPostRoutine(releaseAll);
    return all.try_emplace(font, font).first->second;
}

void Lettering::releaseAll() {
    letteringsOfThread().clear();
}

Lettering::Lettering(const QFont& font) : font_(font), metrics_(font), rawFont_(QRawFont::fromFont(font)) {
    const auto glyphOf = [this](const QString& character) {
        const QList<quint32> indexes = rawFont_.glyphIndexesForString(character);
        return indexes.size() == 1 ? Glyph{indexes[0], rawFont_.advancesForGlyphIndexes(indexes)[0].x()} : Glyph();
    };
    for (char c = ' '; c <= '~'; ++c)
        ascii_[c] = glyphOf(QString(QLatin1Char(c)));
    for (const char* sign : {"µ", "×", "…", "–", "−", "→", "·", "≥"})
        signs_.emplace_back(sign, glyphOf(sign));
}

const Lettering::Glyph* Lettering::takeGlyph(std::string_view& text) const {
    if (const auto first = static_cast<unsigned char>(text.front()); first < ascii_.size()) {
        text.remove_prefix(1);
        return ascii_[first].index ? &ascii_[first] : nullptr;
    }
    for (const auto& [sign, glyph] : signs_)
        if (skipPrefix(text, sign))
            return glyph.index ? &glyph : nullptr;
    return nullptr;
}

double Lettering::width(std::string_view text) const {
    text = text.substr(0, kLongestLabel);
    double sum = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const Glyph* glyph = takeGlyph(rest);
        if (!glyph)
            return metrics_.horizontalAdvance(toQString(text));
        sum += glyph->advance;
    }
    return sum;
}

std::string Lettering::elided(std::string_view text, double room) const {
    if (width(text) <= room)
        return std::string(text);
    double left = room - width(kEllipsis);
    std::size_t kept = 0;
    for (std::string_view rest = text; !rest.empty(); kept = text.size() - rest.size()) {
        const Glyph* glyph = takeGlyph(rest);
        if (!glyph)
            return metrics_.elidedText(toQString(text.substr(0, kLongestLabel)), Qt::ElideRight, room).toStdString();
        left -= glyph->advance;
        if (left < 0)
            break;
    }
    return kept == 0 ? "" : std::string(text.substr(0, kept)).append(kEllipsis);
}

std::string Lettering::fittedName(std::string_view name, double room) const {
    // No letter is narrower than a pixel, which spares measuring the long names of templates.
    const auto fits = [&](std::string_view text) {
        return static_cast<double>(text.size()) <= room && width(text) <= room;
    };
    if (fits(name))
        return std::string(name);
    const NameForms& forms = formsOf(name);
    const auto form = std::find_if(forms.begin() + 1, forms.end(), fits);
    if (form != forms.end())
        return *form;
    std::string_view shortest = forms.back();
    for (const std::string_view tail : tailsOf(shortest))
        if (const std::string end = std::string(kEllipsis).append(shortest = tail); fits(end))
            return end;
    return elided(shortest, room);
}

void Lettering::draw(QPainter& painter, const QRectF& rect, Qt::Alignment alignment, std::string_view text) const {
    QPointF origin(rect.left(), std::round(rect.center().y() - height() / 2 + metrics_.ascent()));
    if (alignment & (Qt::AlignRight | Qt::AlignHCenter))
        origin.rx() += (rect.width() - width(text)) / (alignment & Qt::AlignRight ? 1 : 2);
    origin.setX(std::round(origin.x()));

    QVarLengthArray<quint32> indexes;
    QVarLengthArray<QPointF> positions;
    // Qt draws a glyph run's underline in the wrong place.
    bool plain = painter.paintEngine()->type() == QPaintEngine::Raster && !font_.underline() && !font_.strikeOut();
    double x = 0;
    for (std::string_view rest = text; plain && !rest.empty();) {
        const Glyph* glyph = takeGlyph(rest);
        plain = glyph != nullptr;
        if (plain) {
            indexes.append(glyph->index);
            positions.append({x, 0});
            x += glyph->advance;
        }
    }
    if (plain) {
        QGlyphRun run;
        run.setRawFont(rawFont_);

        run.setRawData(indexes.data(), positions.data(), static_cast<int>(indexes.size()));
        painter.drawGlyphRun(origin, run);
        return;
    }
    // Control characters have no place in a label, and would make an SVG file invalid.
    QString shown = toQString(text);
    std::replace_if(
        shown.begin(), shown.end(), [](QChar c) { return c < ' ' || c.isNonCharacter(); }, QChar::ReplacementCharacter);
    painter.setFont(font_);
    painter.drawText(origin, shown);
}

void Lettering::drawName(QPainter& painter, QRectF room, std::string_view name,
                         const std::function<std::string()>& figure) const {
    if (const std::string text = room.width() > height() * 11 ? figure() : ""; !text.empty()) {
        draw(painter, room, Qt::AlignRight, text);
        room.setWidth(room.width() - width(text) - height() / 2);
    }
    draw(painter, room, Qt::AlignLeft, fittedName(name, room.width()));
}

void Lettering::drawFigures(QPainter& painter, QRectF line, std::span<const std::string> figures) const {
    for (const std::string& figure : figures) {
        if (const double needed = width(figure); !figure.empty() && needed <= line.width()) {
            draw(painter, line, Qt::AlignLeft, figure);
            line.setLeft(line.left() + needed + height() * 0.6);
        }
    }
}

} // namespace capview
