#pragma once

#include <QStringList>

#include <functional>

namespace capview {

class MainWindow;
class SectionPane;

/// One item of the Export menu.
struct Export {
    /// Writes the file, never over one of the inputs, and returns what the user should know about it.
    using Saving = std::function<std::vector<std::string>(const QString& path, const QStringList& inputs)>;
    QString title;
    QStringList extensions;
    /// Takes what it needs from the pane, on the GUI thread. The saving that it returns runs off that thread.
    std::function<Saving(SectionPane& pane, const QString& extension)> prepare;
    bool needsBox = false;
};

std::vector<Export> exportsOffered();
/// Asks for a file name, and writes the file in the background.
void runExport(MainWindow& window, const Export& chosen);
void copyCallPath(SectionPane& pane);

} // namespace capview
