#include "app/cli/command.h"
#include "app/recorder/host/library_path.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/settings.h"
#include "model/io/output.h"

#include <QCommandLineParser>
#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>
#include <QStandardPaths>

#include <iostream>

namespace capview::cli {
namespace {

/// The login session reads this folder's files into the environment of everything that it starts.
QString environmentFile() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/environment.d/60-capview.conf";
}

/// A copy, because a preloaded library that an uninstall removed would make every program complain.
QString libraryCopy() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/capview/libcapprof.so.1";
}

void say(const QString& text) {
    std::cout << text.toStdString() << '\n';
}

/// Replaces the file whole, which leaves running programs their old library.
void write(const QString& path, const QByteArray& bytes) {
    QDir().mkpath(QFileInfo(path).path());
    writeWhole(path, {}, [&](Output& out) { out << bytes.toStdString(); });
}

/// A line that adds to a list and keeps what the session already has in it.
QByteArray extending(const QByteArray& variable, const QByteArray& value) {
    return variable + "=${" + variable + ":+${" + variable + "}:}" + value + '\n';
}

bool userAgrees() {
    std::cout << "Go ahead? [y/N] " << std::flush;
    std::string answer;
    std::getline(std::cin, answer);
    const QString word = QString::fromStdString(answer).trimmed().toLower();
    return word == "y" || word == "yes";
}

void describeSettings() {
    const auto settings = recorder::settingsIn(recorder::configFolder());
    if (!settings || !settings->programs)
        say("Name the programs to record under [EXES] in " + QString::fromStdString(recorder::configFolder()) +
            "/CAP.INI.");
    for (const std::string& mistake : settings.value_or(recorder::Settings{}).mistakes)
        tell(mistake);
}

void attach(bool ask) {
    if (libraryCopy().contains(QRegularExpression(R"([\s:$"'\\`])")))
        throw Error("LD_PRELOAD cannot hold the path " + libraryCopy() + "; set XDG_DATA_HOME to a plainer one");
    QFile library(recorder::libraryPath());
    if (!library.open(QIODevice::ReadOnly))
        throw Error("cannot read " + library.fileName() + ": " + library.errorString());

    say("This loads the recorder into every program that you start, from your next login on.\n"
        "Only those under [EXES] in CAP.INI are recorded. It writes:\n  " +
        libraryCopy() + "\n  " + environmentFile());
    if (ask && !userAgrees())
        throw Error("nothing was changed");
    write(libraryCopy(), library.readAll());
    write(environmentFile(), "# Written by 'capview setup --attach'. Delete this file to undo that.\n" +
                                 extending("LD_PRELOAD", QFile::encodeName(libraryCopy())) +
                                 extending("ASAN_OPTIONS", recorder::kAsanAllowsPreloading));
    say("Attached. To undo it, run 'capview setup --detach' or delete " + environmentFile() + '.');
    describeSettings();
}

void detach() {
    QFile file(environmentFile());
    if (!file.exists())
        return say("The recorder is not attached.");
    if (!file.remove())
        throw Error("cannot remove " + file.fileName() + ": " + file.errorString());
    say("Detached, from your next login on. Programs started before then still load " + libraryCopy() +
        "; afterwards you can delete it.");
}

} // namespace

int setup(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription("Attaches the recorder to every program that you start, or detaches it.");
    parser.addOptions({
        {{"A", "attach"}, "Load the recorder into every program; CAP.INI says which to record."},
        {{"D", "detach"}, "Undo that."},
        {"yes", "Do not ask first."},
    });
    parse(parser, "setup", arguments);
    if (parser.isSet("attach") == parser.isSet("detach") || !parser.positionalArguments().empty())
        throw UsageError("give either --attach or --detach");
    parser.isSet("attach") ? attach(!parser.isSet("yes")) : detach();
    return Done;
}

} // namespace capview::cli
