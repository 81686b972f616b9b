#pragma once

#include <QStringList>

namespace capview {

/// What the command line asks the window to show.
struct Launch {
    QStringList files;
    bool showsDemo = false;
    /// The files are the "before" and the "after" of a comparison.
    bool compares = false;
    QString unit; ///< Of the counts in files that name none.
};

/// Shows the window until it is closed, and returns the exit status.
int runWindow(char* programName, const Launch& launch);

} // namespace capview
