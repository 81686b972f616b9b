#pragma once

#include "model/io/output.h"

namespace capview {

class MainWindow;
class SectionPane;

/// One item of the Export menu.
struct Export {
    QString title;
    QStringList extensions;
    /// Takes what it needs from the pane, on the GUI thread. The writing that it returns runs off that thread.
    std::function<Writing(SectionPane& pane, const QString& path)> prepare;
    bool needsBox = false;
};

std::vector<Export> exportsOffered();
/// Asks for a file name, and writes the file in the background.
void runExport(MainWindow& window, const Export& chosen);
void copyCallPath(SectionPane& pane);

} // namespace capview
