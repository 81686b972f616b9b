#include "app/cli/window.h"

#include "app/cli/platform.h"
#include "model/base/error.h"

#include <QCoreApplication>
#include <QProcess>

namespace capview::cli {

void requireDisplay() {
    if (!hasDisplay())
        throw Error("there is no display for the window; 'capview report' and 'capview diff' work without one");
}

void openWindow(const QStringList& arguments) {
    requireDisplay();
    // Without the window holding them, a pipe that reads this command's output ends when the command does.
    QProcess window;
    window.setProgram(QCoreApplication::applicationFilePath());
    window.setArguments(arguments);
    window.setStandardInputFile(QProcess::nullDevice());
    window.setStandardOutputFile(QProcess::nullDevice());
    window.setStandardErrorFile(QProcess::nullDevice());
    if (!window.startDetached())
        throw Error("the window could not be started");
}

} // namespace capview::cli
