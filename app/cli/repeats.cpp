#include "app/cli/repeats.h"

#include "app/cli/command.h"
#include "model/compare/runs.h"
#include "model/formats/load.h"
#include "model/writers/cap_writer.h"

#include <QFile>
#include <QRandomGenerator>
#include <QTemporaryFile>

#include <sys/wait.h>
#include <unistd.h>

namespace capview::cli {
namespace {

void append(const QString& run, const std::string& recording, int number, const QString& output) {
    const auto profile = std::make_shared<Profile>(loadProfile(run));
    markAsRepeat(*profile, recording, number);
    QFile file(output);
    if (!file.open(QIODevice::Append | QIODevice::Unbuffered))
        throw Error("cannot write " + output + ": " + file.errorString());
    Output out(file);
    writeCap(out, Slice(profile, wholeScope(*profile), profile->defaultMetric), PrivateFacts::Kept);
    out.flush();
}

} // namespace

Repeats recordRepeats(int times, const std::filesystem::path& output,
                      const std::function<int(const std::filesystem::path&)>& recordOnce) {
    const QString path = QFile::decodeName(output.c_str());
    const std::string recording = QString::number(QRandomGenerator::system()->generate64(), 16).toStdString();
    const off_t inputStart = lseek(STDIN_FILENO, 0, SEEK_CUR);
    Repeats done;
    for (bool goesOn = true; goesOn && done.runs < times;) {
        QTemporaryFile run(path + ".XXXXXX.cap");
        if (!run.open())
            throw Error("cannot write beside " + path + ": " + run.errorString());
        const QString runPath = run.fileName();
        // Where the input is a file, every run reads all of it.
        if (inputStart >= 0)
            lseek(STDIN_FILENO, inputStart, SEEK_SET);
        const int status = recordOnce(QFile::encodeName(runPath).toStdString());
        const bool isWritten = QFile(runPath).size() > 0;
        const bool isLikeTheFirst = done.runs == 0 || status == done.waitStatus;
        goesOn = isWritten && isLikeTheFirst && WIFEXITED(status);
        done.waitStatus = status;
        // A run that was cut short would pass for a quick one.
        if (goesOn || (isWritten && done.runs == 0))
            append(runPath, recording, ++done.runs, path);
        else if (done.runs > 0)
            tell("run " + std::to_string(done.runs + 1) + " did not end as the first did, and is left out");
    }
    return done;
}

} // namespace capview::cli
