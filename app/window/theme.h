#pragma once

#include <QString>

namespace capview {

/// Gives the application its flat style. Call once.
void installStyle();

/// "light" or "dark"; anything else follows the desktop.
void applyTheme(const QString& theme);

} // namespace capview
