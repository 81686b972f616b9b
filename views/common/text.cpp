#include "views/common/text.h"

#include "model/text/names.h"

namespace capview {

QString capitalised(QString text) {
    return text.replace(0, 1, text.left(1).toUpper());
}

QString escaped(std::string_view text) {
    return toQString(text).toHtmlEscaped();
}

QString wrappableName(std::string_view name) {
    // More would push the figures under a name off the screen.
    constexpr qsizetype kLongest = 900, kPiece = 30;
    const QString text = toQString(name);
    if (text.size() <= kPiece * 2)
        return text.toHtmlEscaped();
    QString html;
    for (qsizetype at = 0, size = 0; at < std::min(text.size(), kLongest); at += size) {
        size = kPiece + (at + kPiece < text.size() && text[at + kPiece].isLowSurrogate());
        html += text.mid(at, size).toHtmlEscaped() + QChar(0x200b);
    }
    return text.size() > kLongest ? html + "…" : html;
}

QString nameHeading(std::string_view name) {
    constexpr std::size_t kLongestHeading = 100;
    const std::string brief =
        shortenUntil(name, [](const std::string& text) { return text.size() <= kLongestHeading; });
    return "<b>" + wrappableName(brief) + "</b>" + (brief == name ? "" : "<br>" + wrappableName(name));
}

QString plainTooltip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString menuText(QString text) {
    return text.replace('&', "&&");
}

} // namespace capview
