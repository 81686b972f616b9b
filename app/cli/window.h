#pragma once

#include <QStringList>

namespace capview::cli {

/// Throws an `Error` where no window can be opened. Qt would abort there.
void requireDisplay();

/// Starts the window as a program of its own, which outlives the command. Throws an `Error` if it cannot.
void openWindow(const QStringList& arguments);

} // namespace capview::cli
