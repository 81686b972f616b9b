#pragma once

#include <QString>

#include <string_view>

namespace capview {

inline QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString capitalised(QString text);

/// Profile text made safe to place in a rich-text tooltip or label.
QString escaped(std::string_view text);
/// A name as rich text that can wrap anywhere. One that would not fit on a screen is cut.
QString wrappableName(std::string_view name);

/// Rich text that starts a tooltip: a name, after its short form if it is long.
QString nameHeading(std::string_view name);
/// A tooltip that shows the text as it is, wrapped, whatever markup it holds.
QString plainTooltip(const QString& text);
/// Text for a menu item, tab or button, where `&` would mark a shortcut.
QString menuText(QString text);

} // namespace capview
