#include "app/window/record_run.h"

#include "app/recorder/host/control.h"

#include <csignal>

namespace capview {

RecordRun::RecordRun(QString capview) : capview_(std::move(capview)) {
    record_.setStandardInputFile(QProcess::nullDevice());
    for (QProcess* process : {&record_, &control_}) {
        process->setProcessChannelMode(QProcess::MergedChannels);
        connect(process, &QProcess::readyRead, this, [this, process] { emit printed(decoder_(process->readAll())); });
        connect(process, &QProcess::stateChanged, this, &RecordRun::stateChanged);
        connect(process, &QProcess::errorOccurred, this, [this, process](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                emit statusChanged("Cannot run " + capview_ + ": " + process->errorString());
        });
    }
    liveWatcher_.addPath(liveFolder_.path());
    connect(&liveWatcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
        const QDateTime written = QFileInfo(livePath()).lastModified();
        if (std::exchange(lastGrown_, written) != written && written.isValid() && isRunning())
            emit grew();
    });
    connect(&record_, &QProcess::finished, this, &RecordRun::onRecordFinished);
    connect(&control_, &QProcess::finished, this, &RecordRun::onControlFinished);
}

RecordRun::~RecordRun() {
    record_.disconnect(this);
    control_.disconnect(this);
    for (int attempt = 0; attempt < 2 && isRunning(); ++attempt) {
        end();
        record_.waitForFinished(3000);
    }
}

void RecordRun::start(const QString& path, const QStringList& options, const QStringList& command) {
    path_ = path;
    takeChange();
    QFile::remove(livePath());
    isEnding_ = isDumpShown_ = false;
    emit statusChanged("Recording " + QFileInfo(path).completeBaseName() + "…");
    record_.setWorkingDirectory(QFileInfo(path).path());
    record_.start(capview_, QStringList{"record", "-o", QFileInfo(path).fileName(), "--live", livePath()} + options +
                                QStringList{"--"} + command);
}

QStringList RecordRun::processIds() const {
    QStringList ids;
    for (const recorder::Segment& segment : recorder::Segment::all())
        if (segment->collected && QFile::decodeName(dumpPath(segment).c_str()) == path_)
            ids += QString::number(segment->process);
    return ids;
}

void RecordRun::control(const QString& action) {
    // With no ids the command would act on all of the user's recordings.
    if (const QStringList ids = processIds(); ids.empty())
        emit statusChanged("The program has not loaded the recorder.");
    else
        control_.start(capview_, QStringList{"control", action} + ids);
}

void RecordRun::onControlFinished(int exitCode) {
    const QString action = control_.arguments().value(1);
    if (action == "restart")
        isDumpShown_ = false;
    if (isRunning())
        emit statusChanged(exitCode != 0         ? "That failed; the output says why."
                           : action == "restart" ? "Cleared, and recording again…"
                                                 : "Stopped recording. The program runs on.");
    if (action == "dump" && takeChange()) {
        isDumpShown_ = true;
        emit recorded(path_);
    }
}

void RecordRun::end() {
    if (!std::exchange(isEnding_, true))
        return record_.terminate();
    // The program and not `capview record`, which has yet to write the profile.
    const QStringList ids = processIds();
    for (const QString& id : ids)
        kill(id.toInt(), SIGKILL);
    if (ids.empty())
        record_.kill();
}

void RecordRun::onRecordFinished() {
    const bool wasKilled = record_.exitStatus() == QProcess::CrashExit, isNew = takeChange();
    const QString ending =
        wasKilled ? "Ended by a signal. " : QString("Ended with status %1. ").arg(record_.exitCode());
    emit statusChanged(ending + (isNew || isDumpShown_ ? "The profile is " + path_ + "."
                                                       : "There is no profile; the output says why."));
    // After a dump, the last one only repeats the one that is open.
    if (isNew && !isDumpShown_)
        emit recorded(path_);
    if (isNew && !wasKilled && record_.exitCode() == 0)
        emit succeeded();
}

bool RecordRun::takeChange() {
    const QDateTime written = QFileInfo(path_).lastModified();
    return std::exchange(lastWritten_, written) != written && written.isValid();
}

} // namespace capview
