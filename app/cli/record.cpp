#include "app/cli/command.h"
#include "app/cli/option_values.h"
#include "app/cli/repeats.h"
#include "app/cli/sampler.h"
#include "app/cli/window.h"
#include "app/recorder/host/fresh_output.h"
#include "app/recorder/host/variables.h"
#include "app/recorder/plan/obstacle.h"
#include "model/text/units.h"

#include <QCommandLineParser>
#include <QFile>
#include <QStandardPaths>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace capview::cli {
namespace {

namespace fs = std::filesystem;
using namespace recorder;

struct Request {
    Arguments command;
    fs::path output;
    fs::path live;
    Settings selection;
    bool sample;
    Sampling sampling;
    bool open;
    int repeats;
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
    parser.setApplicationDescription(
        "Runs a program as it was built, and counts and times the calls of its functions,\n"
        "of its own libraries' and of their imports.");
    parser.setOptionsAfterPositionalArgumentsMode(QCommandLineParser::ParseAsPositionalArguments);
    parser.addOptions({
        {{"o", "output"}, "Write to this file, keeping the previous one as FILE.old. Default: PROGRAM.cap.", "FILE"},
        {"functions", "Also time the functions of this library, such as one of the system's; * for all.", "MODULE"},
        {"imports", "Time only the calls that this program or library makes to others; * for all.", "MODULE"},
        {"callers", "Time only the calls into this library, from anywhere; * for all.", "MODULE"},
        {"repeat", "Run the program N times into one file, so that a comparison knows the noise.", "N", "1"},
        {"open", "Open the result in the window."},
    });
    parser.addOption({"live", "While the program runs, keep the profile so far in this file too.", "FILE"});
    Sampling::addOptions(parser);
    parser.addPositionalArgument("PROGRAM", "The program and its arguments.", "-- PROGRAM [ARG...]");
    parse(parser, "record", arguments);

    Request request{.command = {arguments.end() - parser.positionalArguments().size(), arguments.end()},
                    .output = bytesOf(parser.value("output")),
                    .live = bytesOf(parser.value("live")),
                    .selection = {.imports = moduleNames(parser.values("imports")),
                                  .callers = moduleNames(parser.values("callers"))},
                    .sample = parser.isSet("sample"),
                    .sampling = Sampling::of(parser, !parser.positionalArguments().empty()),
                    .open = parser.isSet("open"),
                    .repeats = parser.value("repeat").toInt()};
    if (request.repeats < 1)
        refuse("repeat", parser.value("repeat"), "a number from 1");
    if (request.repeats > 1 && request.output.extension() == ".data")
        throw UsageError("--repeat writes a .cap file, and not perf's own");
    if (request.sampling.process != 0)
        request.command = {request.sampling.processName()};
    if (request.command.empty())
        throw UsageError("name the program to record");
    const bool namesImports = parser.isSet("imports") || parser.isSet("callers");
    if (request.sample && (namesImports || parser.isSet("functions")))
        throw UsageError("--sample does not go with --functions, --imports or --callers");
    if (!namesImports || parser.isSet("functions"))
        request.selection.functions = moduleNames(parser.values("functions"));
    if (request.output.empty())
        request.output = std::string(fileName(request.command.front())) + ".cap";
    if (std::error_code ignored; !request.live.empty() && (fs::exists(request.live, ignored) ||
                                                           fs::weakly_canonical(request.live, ignored) ==
                                                               fs::weakly_canonical(request.output, ignored)))
        throw UsageError("--live needs a file of its own, which does not exist yet");
    return request;
}

std::string quotedForShell(const std::string& word) {
    if (word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]{}#~!") == std::string::npos)
        return word;
    return '\'' + QByteArray::fromStdString(word).replace('\'', "'\\''").toStdString() + '\'';
}

void warnOfUnknownModules(const Request& request, const Summary& summary) {
    const Settings& named = request.selection;
    for (const Patterns& patterns : {named.functions.value_or(Patterns()), named.imports, named.callers}) {
        for (const std::string& pattern : patterns) {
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

/// `standInNotice` is for a program that is known not to load the recorder.
Result timeCalls(const Request& request, const fs::path& output, const std::string& standInNotice = {}) {
    Collector collector(std::string(fileName(request.command.front())), output);
    if (!request.live.empty())
        collector.showLiveIn(fs::absolute(request.live));
    if (!standInNotice.empty())
        collector.standInForProgram(standInNotice);
    Child child(request.command, variablesFor(collector, request.selection), &collector);
    const int status = child.wait();
    const Summary summary = Summary::unpacked(child.report());

    for (const std::string& notice : summary.notices)
        tell(notice);
    const std::string& program = request.command.front();
    if (summary.othersLiveOn)
        tell("processes that " + program + " started are still running; each adds its calls to the file when it ends");
    else if (summary.seen == 0)
        return {status, "",
                "nothing was recorded: " + program +
                    " did not load the recorder. It may be static, 32-bit or set-uid; try --sample"};
    else
        warnOfUnknownModules(request, summary);
    std::string contents = counted(summary.paths, "call path") + " in " + counted(summary.threads, "thread");
    if (summary.processes > 1)
        contents += " of " + counted(summary.processes, "process");
    if (summary.othersLiveOn)
        contents += " so far";
    if (!summary.errors.empty())
        return {status, contents + "; more was lost: " + *summary.errors.begin(),
                "cannot write " + request.output.string() + ": " + *summary.errors.begin()};
    return {status, contents,
            "no calls were recorded" +
                std::string(request.selection.functions ? "" : "; try without --imports and --callers")};
}

Result takeSamples(const Request& request, const fs::path& output) {
    const SampledRun run = sample(request.sampling, request.command, output);
    return {run.waitStatus, run.contents, "perf wrote nothing"};
}

/// Counts the program's calls if that can be done without changing it, and else does the next best thing.
Result recordAsBuilt(const Request& request, const fs::path& output) {
    const std::optional<Patterns>& functions = request.selection.functions;
    const auto obstacle = functions ? obstacleToPatching(request.command.front()) : std::nullopt;
    if (!obstacle || (obstacle->loadsRecorder && !functions->empty()))
        return timeCalls(request, output);
    const std::string why = std::string(fileName(request.command.front())) + ' ' + obstacle->reason;
    try {
        const SampledRun run = sample({}, request.command, output, why + ", so it was sampled, and has no call counts");
        if (!run.isEmpty)
            return {run.waitStatus, run.contents, "perf wrote nothing"};
        dumpWholeRun(output, std::string(fileName(request.command.front())), run.elapsed, run.computing,
                     why + ", and computed too briefly to be sampled, so only the rough length of its run is known.");
        return {run.waitStatus, "just the length of the run, which had no samples", "perf wrote nothing"};
    } catch (const CannotSample&) {
        const std::string notice =
            why + ", and perf cannot sample here (--sample says why), so only its threads' times are known.";
        if (obstacle->loadsRecorder)
            tell(notice);
        return timeCalls(request, output, obstacle->loadsRecorder ? "" : notice);
    }
}

Result recordAll(const Request& request, const fs::path& output) {
    const auto recordOnce = request.sample ? takeSamples : recordAsBuilt;
    if (request.repeats == 1)
        return recordOnce(request, output);
    Result last{};
    const Repeats done = recordRepeats(
        request.repeats, output, [&](const fs::path& run) { return (last = recordOnce(request, run)).waitStatus; });
    return {done.waitStatus, counted(done.runs, "run"), last.whyEmpty};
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

/// Returns the program's status as `waitpid` gives it.
int runAndReport(const Request& request) {
    if (request.sampling.process == 0)
        requireProgram(request.command.front());
    const FreshOutput output(request.output);
    const Result result = recordAll(request, output.path());
    if (!output.isWritten()) {
        tell(result.whyEmpty);
        return result.waitStatus;
    }

    tell("wrote " + request.output.string() + " (" + result.contents + "); open it with: capview " +
         quotedForShell(request.output.string().starts_with('-') ? "." / request.output : request.output));
    try {
        if (request.open)
            openWindow({QFile::decodeName(output.path().c_str())});
    } catch (const Error& error) {
        // The recording is made, so the status stays the program's.
        tell(error.what());
    }
    return result.waitStatus;
}

} // namespace

int record(const Arguments& arguments) {
    return passOnStatus(runAndReport(parseRequest(arguments)));
}

} // namespace capview::cli
