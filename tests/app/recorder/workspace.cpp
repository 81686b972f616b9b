#include "tests/app/recorder/workspace.h"

#include "model/base/error.h"
#include "model/formats/load.h"
#include "tests/support/profiles.h"

#include <QFileInfo>
#include <QTest>

namespace capview::test {

QString program(const QString& name) {
    return PROGRAMS_FOLDER "/" + name;
}

bool Workspace::has(const QString& name) const {
    return QFileInfo::exists(path(name));
}

QByteArray Workspace::read(const QString& name) const {
    return contentOf(path(name));
}

void Workspace::write(const QString& name, const QByteArray& content) const {
    QDir().mkpath(QFileInfo(path(name)).path());
    QFile file(path(name));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(content);
}

QStringList Workspace::atHome(const QStringList& command) const {
    return QStringList{"--unset=XDG_CONFIG_HOME", "--unset=XDG_DATA_HOME", "--unset=CAP_INI",
                       "--default-signal",        "LC_ALL=C.UTF-8",        "HOME=" + folder_.path()} +
           command;
}

Outcome Workspace::run(const QStringList& command, const QByteArray& input) const {
    return runProgram("env", atHome(command), input, path());
}

void Workspace::start(QProcess& process, const QStringList& command) const {
    process.setWorkingDirectory(path());
    process.start("env", atHome(command));
}

QStringList Workspace::recording(const QStringList& command, const QStringList& options) {
    return QStringList{CAPVIEW_BINARY, "record", "-o", "out.cap"} + options + QStringList{"--"} + command;
}

Outcome Workspace::record(const QStringList& command, const QStringList& options) const {
    return run(recording(command, options));
}

Profile Workspace::load(const QString& name) const {
    try {
        return loadProfile(path(name));
    } catch (const Error& error) {
        QTest::qFail(error.what(), __FILE__, __LINE__);
        return {};
    }
}

QString shape(const Profile& profile, std::size_t section) {
    if (section >= profile.sections.size())
        return "no such section";
    const CallTree& tree = profile.sections[section].tree;
    std::string text;
    for (NodeId node = 1; node < tree.size(); ++node) {
        text += profile.functions.linkerName(tree.function[node]);
        if (tree.calls[node] != 1)
            text.append("*").append(std::to_string(tree.calls[node]));
        if (tree.marks[node] & Incomplete)
            text += '!';
        const std::uint32_t nextDepth = node + 1 < tree.size() ? tree.depth[node + 1] : 1;
        if (nextDepth > tree.depth[node])
            text += '(';
        else
            text.append(tree.depth[node] - nextDepth, ')') += ' ';
    }
    return QString::fromStdString(text).trimmed();
}

QStringList shapes(const Profile& profile) {
    QStringList all;
    for (std::size_t section = 0; section < profile.sections.size(); ++section)
        all += shape(profile, section);
    return all;
}

qint64 callsOf(const Profile& profile, std::string_view linkerName) {
    qint64 calls = 0;
    for (const Section& section : profile.sections) {
        for (NodeId node = 1; node < section.tree.size(); ++node) {
            if (profile.functions.linkerName(section.tree.function[node]) == linkerName)
                calls += section.tree.calls[node];
        }
    }
    return calls;
}

QString fact(const Profile& profile, std::string_view name) {
    for (const auto& [key, value] : profile.dumps.empty() ? Facts() : profile.dumps.front().facts) {
        if (key == name)
            return QString::fromStdString(value);
    }
    return {};
}

QByteArray nextLine(QProcess& process) {
    while (!process.canReadLine() && process.waitForReadyRead(60'000)) {
    }
    return process.readLine().trimmed();
}

} // namespace capview::test
