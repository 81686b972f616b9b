#pragma once

#include <QIcon>

namespace capview {

/// One of the line icons in resources/icons, drawn in the palette's text colour at any scale.
QIcon lineIcon(const QString& name);
QIcon programIcon();

} // namespace capview
