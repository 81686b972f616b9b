#pragma once

#include "model/profile/profile.h"
#include "tests/support/program.h"

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>

namespace capview::test {

inline const QString kPreload = "LD_PRELOAD=" RECORDER_LIBRARY;
/// The shape of the scenario `simple` of the program `lives`.
inline const QString kSimple = "simple(aFunctionWithARatherLongName)";

/// The path of a program or library built from the programs folder.
QString program(const QString& name);

/// An empty folder to run programs in, which is also their home.
class Workspace {
public:
    QString path(const QString& name = {}) const { return QDir(folder_.path()).filePath(name); }
    bool has(const QString& name) const;
    QByteArray read(const QString& name) const;
    void write(const QString& name, const QByteArray& content) const;

    /// The command may begin with variables, as `NAME=value`.
    Outcome run(const QStringList& command, const QByteArray& input = {}) const;
    /// The same, but returns while it runs.
    void start(QProcess& process, const QStringList& command) const;

    /// The command that records another into out.cap.
    static QStringList recording(const QStringList& command, const QStringList& options = {});
    Outcome record(const QStringList& command, const QStringList& options = {}) const;

    /// Reads a dump as the viewer does. One that cannot be read fails the test, and comes back without sections.
    Profile load(const QString& name = "out.cap") const;

private:
    QStringList atHome(const QStringList& command) const;

    QTemporaryDir folder_;
};

/// A section's tree in call order, as `main(parse*3(read*3) exit!)`: calls after `*` unless there is one, and `!` for
/// a call that had not returned.
QString shape(const Profile& profile, std::size_t section = 0);
/// The shapes of all sections.
QStringList shapes(const Profile& profile);
/// Summed over all paths and sections.
qint64 callsOf(const Profile& profile, std::string_view linkerName);
/// From the first dump; empty if it has none of that name.
QString fact(const Profile& profile, std::string_view name);

/// The next line that a running program prints.
QByteArray nextLine(QProcess& process);

} // namespace capview::test
