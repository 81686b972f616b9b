#include "app/cli/command.h"

#include "model/io/quoting.h"

#include <QCommandLineParser>
#include <QFile>

#include <cstdio>
#include <ranges>

namespace capview::cli {

int run(const std::string& name, const std::function<int()>& work) {
    try {
        return work();
    } catch (const UsageError& error) {
        tell(error.what());
        tell("see '" + name + " --help'");
        return WrongUsage;
    } catch (const std::bad_alloc&) {
        tell("out of memory");
    } catch (const std::exception& error) {
        tell(error.what());
    }
    return Failed;
}

void parse(QCommandLineParser& parser, std::string_view command, const Arguments& arguments) {
    const QCommandLineOption help({"h", "help"}, "Show this help.");
    parser.addOption(help);
    QStringList words{"capview"};
    for (const std::string& argument : arguments)
        words += QFile::decodeName(argument.c_str());
    if (!parser.parse(words))
        throw UsageError(parser.errorText());
    if (parser.isSet(help)) {
        // Qt's first line names the program without the command.
        const QString text = parser.helpText();
        const QString usage = "Usage: capview " + QString::fromUtf8(command.data(), command.size());
        std::fputs(qUtf8Printable(usage + text.mid(text.indexOf(" [options]"))), stdout);
        std::exit(Done);
    }
}

void tell(std::string_view message) {
    // Messages quote profiles, whose text must not steer the terminal.
    std::string text = "capview: ";
    for (const auto line : std::views::split(message, '\n'))
        text += printable({line.begin(), line.end()}) + "\n";
    std::fputs(text.c_str(), stderr);
}

} // namespace capview::cli
