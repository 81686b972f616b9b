#include "model/io/tool.h"

#include "model/io/output.h"

#include <QDir>
#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>

namespace capview {
namespace {

constexpr int kPollMilliseconds = 50;
constexpr qsizetype kComplaintBytes = 2000;

class ToolSource : public ByteSource {
public:
    ToolSource(const QString& program, const QStringList& arguments, Progress& progress, Notices& notices)
        : program_(program), progress_(progress), notices_(notices) {
        const QString path = QStandardPaths::findExecutable(program);
        if (path.isEmpty())
            throw Error("reading it takes the program " + program + ", which is not installed or not on the PATH");
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("LC_ALL", "C");
        environment.insert("DEBUGINFOD_URLS", "");
        process_.setProcessEnvironment(environment);
        process_.setStandardInputFile(QProcess::nullDevice());
        process_.start(path, arguments, QIODevice::ReadOnly);
        if (!process_.waitForStarted())
            throw Error(program + " could not be started: " + process_.errorString());
    }

    ~ToolSource() override {
        process_.kill();
        process_.waitForFinished();
    }

    std::string_view read() override {
        block_.clear();
        while (block_.isEmpty() && !ended_) {
            progress_.throwIfCancelled();
            const bool wasRunning = process_.state() != QProcess::NotRunning;
            if (wasRunning && !process_.waitForReadyRead(kPollMilliseconds))
                process_.waitForFinished(1);
            complaint_ = (complaint_ + process_.readAllStandardError()).right(kComplaintBytes);
            block_ = process_.readAllStandardOutput();
            if (!wasRunning && block_.isEmpty())
                finish();
        }
        hasPrinted_ = hasPrinted_ || !block_.isEmpty();
        return {block_.constData(), static_cast<std::size_t>(block_.size())};
    }

private:
    void finish() {
        ended_ = true;
        const bool crashed = process_.exitStatus() == QProcess::CrashExit;
        if (!crashed && process_.exitCode() == 0)
            return passOnWarnings();
        QString message = program_ + (crashed ? " crashed" : " failed");
        if (const QString words = QString::fromUtf8(complaint_).simplified(); !words.isEmpty())
            message += ": " + words;
        else if (!crashed)
            message += " with status " + QString::number(process_.exitCode());
        if (!hasPrinted_)
            throw Error(message);
        notices_.addDamage(message.toStdString());
    }

    void passOnWarnings() {
        QStringList lines = QString::fromUtf8(complaint_).split('\n');
        lines.removeDuplicates();
        if (const QString words = lines.join(' ').simplified(); !words.isEmpty())
            notices_.add((program_ + " warns: " + words).toStdString());
    }

    QString program_;
    Progress& progress_;
    Notices& notices_;
    QProcess process_;
    QByteArray block_, complaint_;
    bool hasPrinted_ = false, ended_ = false;
};

bool isStoredAsItIs(const QString& path, std::string_view head) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           file.read(std::ssize(head)) == QByteArrayView(head);
}

/// A temporary file that is never asked for its name gets none on Linux, so not even a kill leaves it behind.
QString pathForChildren(const QTemporaryFile& file) {
    const QString process = QFileInfo("/proc/self").canonicalFilePath();
    return process.isEmpty() ? fileArgument(file.fileName()) : process + "/fd/" + QString::number(file.handle());
}

} // namespace

QString fileArgument(const QString& path) {
    return QFileInfo(path).absoluteFilePath();
}

ToolFile::ToolFile(const QString& path, Input& input) {
    // To the tool, a link such as /dev/stdin would mean another file.
    path_ = QFileInfo(path).canonicalFilePath();
    if (path != "-" && isStoredAsItIs(path_, input.head()))
        return;
    try {
        if (!copy_.open())
            throw Error(copy_.errorString());
        Output out(copy_);
        for (std::string_view block = input.read(); !block.empty(); block = input.read())
            out << block;
        out.flush();
    } catch (const Error& error) {
        throw Error("it cannot be copied to " + QDir::tempPath() + " for the program that reads it: " + error.what());
    }
    path_ = pathForChildren(copy_);
}

Input runTool(const QString& program, const QStringList& arguments, Progress& progress, Notices& notices) {
    return Input(std::make_unique<ToolSource>(program, arguments, progress, notices));
}

} // namespace capview
