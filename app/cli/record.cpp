#include "app/cli/command.h"
#include "app/recorder/host/child.h"
#include "app/recorder/host/collector.h"
#include "app/recorder/host/library_path.h"
#include "app/recorder/shared/handshake.h"

#include <QCommandLineParser>
#include <QCoreApplication>
#include <QFile>
#include <QProcess>
#include <QStandardPaths>

#include <cstring>
#include <filesystem>

namespace capview::cli {
namespace {

namespace fs = std::filesystem;
using namespace recorder;

struct Request {
    Arguments command;
    fs::path output;
    Patterns imports;
    Patterns callers;
    bool sample;
    bool open;
};

std::string bytesOf(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

Patterns moduleNames(const QStringList& values) {
    Patterns names;
    for (const QString& value : values)
        names.emplace_back(fileName(bytesOf(value)));
    return names;
}

Request parseRequest(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription("Runs a program and times its calls. Compile it with -finstrument-functions, or\n"
                                     "use --imports, --callers or --sample, which need no rebuild.");
    parser.setOptionsAfterPositionalArgumentsMode(QCommandLineParser::ParseAsPositionalArguments);
    parser.addOptions({
        {{"o", "output"}, "Write to this file, keeping the previous one as FILE.old. Default: PROGRAM.cap.", "FILE"},
        {"imports", "Time the calls that this program or library makes to others; * for all.", "MODULE"},
        {"callers", "Time the calls into this library, from anywhere; * for all.", "MODULE"},
        {"sample", "Sample with perf instead of timing calls. Default file: PROGRAM.perf.data."},
        {"open", "Open the result in the window."},
    });
    parser.addPositionalArgument("PROGRAM", "The program and its arguments.", "-- PROGRAM [ARG...]");
    parse(parser, "record", arguments);

    Request request{.command = {arguments.end() - parser.positionalArguments().size(), arguments.end()},
                    .output = bytesOf(parser.value("output")),
                    .imports = moduleNames(parser.values("imports")),
                    .callers = moduleNames(parser.values("callers")),
                    .sample = parser.isSet("sample"),
                    .open = parser.isSet("open")};
    if (request.command.empty())
        throw UsageError("name the program to record");
    if (request.sample && !(request.imports.empty() && request.callers.empty()))
        throw UsageError("--sample does not go with --imports or --callers");
    if (request.output.empty())
        request.output = std::string(fileName(request.command.front())) + (request.sample ? ".perf.data" : ".cap");
    return request;
}

/// The file to write, with the previous one set aside as `.old`. If nothing takes its place, both are put back.
class FreshOutput {
public:
    explicit FreshOutput(const fs::path& path)
        : path_(fs::weakly_canonical(fs::absolute(path))), old_(path_.string() + ".old"),
          older_(old_.string() + ".replaced") {
        if (exists(path_) && !is_regular_file(path_))
            throw Error("cannot write " + path.string() + ": it is not an ordinary file");
        if (access(path_.parent_path().c_str(), W_OK | X_OK) != 0)
            throw Error("cannot write " + path.string() + ": " + std::strerror(errno));
        hadPrevious_ = exists(path_);
        hadOlder_ = hadPrevious_ && is_regular_file(old_);
        if (hadOlder_)
            fs::rename(old_, older_);
        if (hadPrevious_)
            fs::rename(path_, old_);
    }
    FreshOutput(const FreshOutput&) = delete;
    FreshOutput& operator=(const FreshOutput&) = delete;

    ~FreshOutput() {
        std::error_code ignored;
        if (isWritten()) {
            if (hadOlder_)
                fs::remove(older_, ignored);
            return;
        }
        fs::remove(path_, ignored);
        if (hadPrevious_)
            fs::rename(old_, path_, ignored);
        if (hadOlder_)
            fs::rename(older_, old_, ignored);
    }

    const fs::path& path() const { return path_; }
    bool isWritten() const {
        std::error_code error;
        return fs::file_size(path_, error) > 0 && !error;
    }

private:
    fs::path path_;
    fs::path old_, older_;
    bool hadPrevious_, hadOlder_;
};

std::string joined(const Patterns& parts, char separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (!part.empty())
            text.append(text.empty() ? 0 : 1, separator).append(part);
    }
    return text;
}

Child::Variables variablesFor(const Request& request, const Collector& collector, const fs::path& output) {
    Child::Variables variables{{kCollectorVariable, collector.socketName()},
                               {kOutputVariable, output},
                               {kImportsVariable, joined(request.imports, kNameSeparator)},
                               {kCallersVariable, joined(request.callers, kNameSeparator)}};
    const auto extend = [&](const char* name, const std::string& value) {
        variables[name] = joined({environmentValue(name), value}, ':');
    };
    fs::path library = libraryPath();
    // LD_PRELOAD ends a path at a blank, and the search path does not.
    if (library.string().find(' ') != std::string::npos) {
        extend("LD_LIBRARY_PATH", library.parent_path());
        library = library.filename();
    }
    extend("LD_PRELOAD", library);
    // AddressSanitizer refuses to run after a preloaded library, lest that replace malloc. This one does not.
    extend("ASAN_OPTIONS", "verify_asan_link_order=0");
    return variables;
}

std::string counted(std::size_t count, const char* one, const char* many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

std::string quotedForShell(const std::string& word) {
    if (word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos)
        return word.starts_with('-') ? "./" + word : word;
    return '\'' + QByteArray::fromStdString(word).replace('\'', "'\\''").toStdString() + '\'';
}

void warnOfUnknownModules(const Request& request, const Collector::Summary& summary) {
    for (const Patterns* patterns : {&request.imports, &request.callers}) {
        for (const std::string& pattern : *patterns) {
            const auto isMatch = [&](std::string_view name) { return matches({pattern}, name); };
            if (std::ranges::none_of(summary.modules, isMatch) && !isMatch(fileName(request.command.front())))
                tell("no module named " + pattern + " was loaded");
        }
    }
}

struct Result {
    int waitStatus;
    std::string contents; ///< What the file holds, in a few words.
    std::string whyEmpty;
};

Result timeCalls(const Request& request, const fs::path& output) {
    Collector collector(output);
    Child child(request.command, variablesFor(request, collector, output));
    const int status = child.wait(collector.socket(), [&] { collector.serve(child.id()); });
    const Collector::Summary summary = collector.finish(child.id());

    for (const std::string& notice : summary.notices)
        tell(notice);
    const std::string& program = request.command.front();
    if (summary.seen == 0)
        return {status, "",
                "nothing was recorded: " + program +
                    " did not load the recorder. It may be static, 32-bit or set-uid; try --sample"};
    warnOfUnknownModules(request, summary);
    std::string contents =
        counted(summary.paths, "call path", "call paths") + " in " + counted(summary.threads, "thread", "threads");
    if (summary.processes > 1)
        contents += " of " + counted(summary.processes, "process", "processes");
    if (!summary.errors.empty())
        return {status, contents + "; more was lost: " + *summary.errors.begin(),
                "cannot write " + request.output.string() + ": " + *summary.errors.begin()};
    return {status, contents,
            "no calls were recorded. Compile with -finstrument-functions, or record without a rebuild: --imports " +
                quotedForShell(std::string(fileName(program))) + " or --sample"};
}

Result sample(const Request& request, const fs::path& output) {
    const QString perf = QStandardPaths::findExecutable("perf");
    if (perf.isEmpty())
        throw Error("--sample needs perf, which is not installed (Debian's package is linux-perf)");
    // Unwinding by DWARF works on stock programs, which have no frame pointers.
    const Arguments options{"record", "--call-graph", "dwarf", "--freq", "499", "--no-buildid-cache"};

    // A trial tells perf's own refusal apart from a failure of the program.
    QStringList trialWords;
    for (const std::string& option : options)
        trialWords += QString::fromStdString(option);
    QProcess trial;
    trial.setStandardOutputFile(QProcess::nullDevice());
    trial.start(perf, trialWords << "-o" << "-" << "--" << perf << "--version");
    if (!trial.waitForFinished(-1) || trial.exitStatus() != QProcess::NormalExit || trial.exitCode() != 0)
        throw Error("perf cannot sample here. It may not be allowed: 'sysctl kernel.perf_event_paranoid' must be 2 or "
                    "less, and a container must permit perf_event_open. perf says:\n" +
                    QString::fromLocal8Bit(trial.readAllStandardError()).trimmed());

    Arguments command{bytesOf(perf)};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {"--quiet", "-o", output, "--"});
    command.insert(command.end(), request.command.begin(), request.command.end());
    return {Child(command, {}).wait(), "samples", "perf wrote nothing"};
}

void requireProgram(const std::string& program) {
    const QString name = QFile::decodeName(program.c_str());
    const bool hasFolder = program.find('/') != std::string::npos;
    if (hasFolder && access(program.c_str(), X_OK) != 0)
        throw Error("cannot run " + program + ": " + std::strerror(errno));
    if (!hasFolder && QStandardPaths::findExecutable(name).isEmpty())
        throw Error("cannot run " + program + ": it is not on the PATH" +
                    (access(program.c_str(), X_OK) == 0 ? "; write ./" + program : ""));
}

void openWindow(const fs::path& file) {
    // Without the window holding them, a pipe that reads this command's output ends when the command does.
    QProcess window;
    window.setProgram(QCoreApplication::applicationFilePath());
    window.setArguments({QFile::decodeName(file.c_str())});
    window.setStandardInputFile(QProcess::nullDevice());
    window.setStandardOutputFile(QProcess::nullDevice());
    window.setStandardErrorFile(QProcess::nullDevice());
    if (!window.startDetached())
        tell("cannot open the window");
}

/// Returns the program's status as `waitpid` gives it.
int runAndReport(const Request& request) {
    requireProgram(request.command.front());
    const FreshOutput output(request.output);
    const Result result = (request.sample ? sample : timeCalls)(request, output.path());
    if (!output.isWritten()) {
        tell(result.whyEmpty);
        return result.waitStatus;
    }
    if (request.open)
        openWindow(output.path());
    tell("wrote " + request.output.string() + " (" + result.contents + "); open it with: capview " +
         quotedForShell(request.output));
    return result.waitStatus;
}

} // namespace

int record(const Arguments& arguments) {
    return passOnStatus(runAndReport(parseRequest(arguments)));
}

} // namespace capview::cli
