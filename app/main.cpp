#include "app/cli/command.h"
#include "app/cli/window.h"
#include "app/window/launch.h"

#include <QCommandLineParser>
#include <QFileInfo>
#include <QGuiApplication>
#include <QLoggingCategory>

#include <algorithm>
#include <cstdio>

namespace {

using namespace capview;

int runCommand(const cli::Command& command, char* programName, const cli::Arguments& arguments) {
    // Qt is not shown the arguments: it would take options such as -style out of a recorded program's.
    char option[] = "-platform", platform[] = "offscreen";
    char* words[] = {programName, option, platform};
    const bool draws = command.draws && command.draws(arguments);
    int count = draws ? 3 : 1;
    // Starting Qt's graphics warns about a desktop session, which a command does not need.
    QLoggingCategory::setFilterRules(draws ? "default.warning=false" : "");
    const auto application =
        draws ? std::make_unique<QGuiApplication>(count, words) : std::make_unique<QCoreApplication>(count, words);
    return cli::run("capview " + std::string(command.name), [&] { return command.run(arguments); });
}

void printHelp() {
    std::puts("Usage: capview [FILE...]         Open profiles in the window.\n"
              "       capview --unit UNIT FILE  Open folded stacks whose counts are us, bytes or the like.\n"
              "       capview --demo            Open the built-in demo.\n"
              "       capview COMMAND [--help]  Run a command, which needs no display.\n"
              "       capview --version\n\nCommands:");
    for (const cli::Command& command : cli::commands())
        std::printf("  %-9s%s\n", std::string(command.name).c_str(), std::string(command.summary).c_str());
}

/// Whether a word is rather a mistyped command than a missing file, which the window would explain.
bool looksLikeCommand(const QString& word) {
    return !word.isEmpty() && std::ranges::all_of(word, [](QChar letter) { return letter.isLetter(); }) &&
           !QFileInfo::exists(word);
}

int runWithoutCommand(int argc, char** argv) {
    QCommandLineParser parser;
    parser.addOptions({QCommandLineOption(QStringList{"h", "help"}), QCommandLineOption(QStringList{"v", "version"}),
                       QCommandLineOption("demo"), QCommandLineOption("compare"),
                       QCommandLineOption("unit", "", "UNIT")});
    QStringList words;
    for (const char* word : std::span(argv, argc))
        words += QString::fromLocal8Bit(word);
    const bool isUnderstood = parser.parse(words);
    const Launch launch{parser.positionalArguments(), parser.isSet("demo"), parser.isSet("compare"),
                        parser.value("unit")};
    if (!isUnderstood || (launch.compares && launch.files.size() != 2))
        throw cli::UsageError(isUnderstood ? "--compare takes two files" : parser.errorText());
    if (looksLikeCommand(launch.files.value(0)))
        throw cli::UsageError("'" + launch.files.front() + "' is neither a command nor a file");
    if (parser.isSet("help")) {
        printHelp();
    } else if (parser.isSet("version")) {
        std::puts("capview " CAPVIEW_VERSION);
    } else {
        cli::requireDisplay();
        return runWindow(argv[0], launch);
    }
    return cli::Done;
}

} // namespace

int main(int argc, char** argv) {
    QCoreApplication::setApplicationName("capview");
    QCoreApplication::setApplicationVersion(CAPVIEW_VERSION);
    for (const cli::Command& command : cli::commands())
        if (argc > 1 && command.name == argv[1])
            return runCommand(command, argv[0], cli::Arguments(argv + 2, argv + argc));
    return cli::run("capview", [&] { return runWithoutCommand(argc, argv); });
}
