#pragma once

#include <QStringList>

class QWidget;

/// The user's editor, as a command in which `{file}` and `{line}` stand for the place to open.
namespace capview {

/// Offers the editors that are installed. Empty if the user cancels.
QString askForEditor(QWidget* parent, const QString& present);

/// False if that failed. The command is split before the path goes in, and no shell sees either.
bool startEditor(const QString& command, const QString& file, unsigned line);

} // namespace capview
