#pragma once

#include <QDateTime>
#include <QFileInfo>
#include <QFileSystemWatcher>
#include <QProcess>
#include <QStringDecoder>
#include <QTemporaryDir>

namespace capview {

/// Runs `capview record` on a program, and `capview control` on that recording alone.
class RecordRun : public QObject {
    Q_OBJECT
public:
    /// `capview` is the executable that does both.
    explicit RecordRun(QString capview);
    ~RecordRun() override;

    /// The program runs in the folder of `path`, where its profile goes. `command` is the program and its arguments.
    void start(const QString& path, const QStringList& options, const QStringList& command);
    /// "stop", "restart" or "dump".
    void control(const QString& action);
    /// Asks the program to end, and kills it when called again. What was recorded until then is still announced.
    void end();

    /// Holds the profile so far while the program runs, from the first `grew` on. A run that is sampled has none.
    QString livePath() const { return liveFolder_.filePath(QFileInfo(path_).fileName()); }

    bool isRunning() const { return record_.state() != QProcess::NotRunning; }
    bool canControl() const { return isRunning() && control_.state() == QProcess::NotRunning; }

signals:
    void stateChanged();
    void grew();
    void printed(const QString& text);
    void statusChanged(const QString& sentence);
    /// A profile is ready: the program has ended, or was dumped.
    void recorded(const QString& path);
    /// The program has ended well and left a profile.
    void succeeded();

private:
    void onRecordFinished();
    void onControlFinished(int exitCode);
    /// The processes that are being recorded into this run's file.
    QStringList processIds() const;
    /// Whether the file has been written since this was last asked.
    bool takeChange();

    QString capview_, path_;
    QTemporaryDir liveFolder_;
    QFileSystemWatcher liveWatcher_;
    QDateTime lastGrown_;
    QProcess record_, control_;
    QStringDecoder decoder_{QStringDecoder::System};
    QDateTime lastWritten_;
    bool isEnding_ = false, isDumpShown_ = false;
};

} // namespace capview
