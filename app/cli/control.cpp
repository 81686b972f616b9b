#include "app/recorder/host/control.h"

#include "app/cli/command.h"

#include <QCommandLineParser>

#include <algorithm>
#include <set>

namespace capview::cli {
namespace {

using recorder::Action;
using recorder::Segment;

Action actionNamed(const QString& word) {
    if (word == "stop")
        return Action::Stop;
    if (word == "restart")
        return Action::Restart;
    if (word == "dump")
        return Action::Dump;
    throw UsageError("say what to do: stop, restart or dump");
}

std::set<int> processIds(const QStringList& words) {
    std::set<int> ids;
    for (const QString& word : words) {
        if (word.toInt() <= 0)
            throw UsageError("not a process id: " + word);
        ids.insert(word.toInt());
    }
    return ids;
}

/// Returns whether it went well.
bool apply(const Segment& segment, Action action) {
    const std::string who =
        std::string(segment.textAt(segment->program.name)) + " (" + std::to_string(segment->process) + "): ";
    const recorder::DumpResult result = recorder::control(segment, action);
    for (const std::string& notice : result.notices)
        tell(who + notice);
    if (action != Action::Dump)
        tell(who + (action == Action::Stop ? "stopped" : "cleared and restarted"));
    else if (!result.error.empty())
        tell(who + "cannot write " + dumpPath(segment) + ": " + result.error);
    else
        tell(who + (result.paths ? "stopped, and dumped to " + dumpPath(segment) : "stopped; it has made no calls"));
    return result.error.empty();
}

} // namespace

int control(const Arguments& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Controls the recording of your running programs. The programs themselves run on.");
    parser.addPositionalArgument("ACTION", "stop: stop recording. restart: clear and start again. dump: stop and dump.",
                                 "stop|restart|dump");
    parser.addPositionalArgument("PID", "Only these processes. Default: all that are being recorded.", "[PID...]");
    parse(parser, "control", arguments);
    const Action action = actionNamed(parser.positionalArguments().value(0));
    const std::set<int> wanted = processIds(parser.positionalArguments().mid(1));

    std::set<int> found;
    bool allWell = true;
    for (const Segment& segment : Segment::all()) {
        if (wanted.empty() || wanted.contains(segment->process)) {
            found.insert(segment->process);
            allWell &= apply(segment, action);
        }
    }
    for (const int id : wanted) {
        if (!found.contains(id)) {
            tell("process " + std::to_string(id) + " is not one of yours that is being recorded");
            allWell = false;
        }
    }
    if (wanted.empty() && found.empty())
        throw Error("none of your programs is being recorded");
    return allWell ? Done : Failed;
}

} // namespace capview::cli
