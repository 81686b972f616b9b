#include "tests/support/program.h"

#include <QProcess>

namespace capview::test {

Outcome runProgram(const QString& program, const QStringList& arguments, const QByteArray& input,
                   const QString& folder) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder);
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool exited = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

Outcome runCapview(const QStringList& arguments, const QByteArray& input, const QString& folder) {
    return runProgram(CAPVIEW_BINARY, arguments, input, folder);
}

} // namespace capview::test
