#include "app/cli/sampling_options.h"

#include "app/cli/command.h"
#include "app/cli/option_values.h"
#include "app/recorder/shared/files.h"
#include "model/io/scan.h"

#include <QCommandLineParser>

#include <algorithm>
#include <cmath>

namespace capview::cli {
namespace {

int positiveNumber(const QCommandLineParser& parser, const QString& option) {
    const int number = parser.value(option).toInt();
    if (number <= 0)
        refuse(option, parser.value(option), "a whole number above 0");
    return number;
}

/// A bare number is in seconds.
std::chrono::nanoseconds durationOf(const std::string& text) {
    constexpr double kLongest = 1e18;
    const std::size_t split = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string_view unit = trimmed(std::string_view(text).substr(split));
    const double count = QByteArray(text.data(), split).toDouble();
    const int seconds = unit == "h" ? 3600 : unit == "m" || unit == "min" ? 60 : unit.empty() ? 1 : 0;
    const auto exponent = nanosecondExponentOf(seconds ? "s" : unit);
    const double length = exponent ? count * std::max(seconds, 1) * std::pow(10, *exponent) : 0;
    if (length < 1 || length > kLongest)
        refuse("duration", QString::fromStdString(text), "a time such as 10s, 200ms or 2min");
    return std::chrono::nanoseconds(static_cast<std::int64_t>(length));
}

} // namespace

void Sampling::addOptions(QCommandLineParser& parser) {
    parser.addOptions({
        {"sample", "Sample with perf instead of timing calls. A FILE that ends in .data keeps perf's own file."},
        {"pid", "Sample this running process, until it ends or you press Ctrl-C.", "PID"},
        {"duration", "Stop sampling after this time, such as 10s. The program runs on.", "TIME"},
        {"frequency", "Take this many samples in a second of processor time. Default: 499.", "HZ"},
        {"event", "Sample this event of 'perf list'; may be repeated. Default: cpu-clock.", "NAME"},
        {"unwind", "Find callers by unwind tables (dwarf, the default) or by frame pointers (fp).", "dwarf|fp"},
    });
}

Sampling Sampling::of(const QCommandLineParser& parser, bool hasCommand) {
    for (const QString option : {"pid", "duration", "frequency", "event", "unwind"})
        if (parser.isSet(option) && !parser.isSet("sample"))
            throw UsageError("--" + option + " goes with --sample");
    if (parser.isSet("pid") && hasCommand)
        throw UsageError("name either a program or --pid");

    Sampling sampling;
    if (parser.isSet("pid"))
        sampling.process = positiveNumber(parser, "pid");
    if (parser.isSet("duration"))
        sampling.duration = durationOf(parser.value("duration").toStdString());
    if (parser.isSet("frequency"))
        sampling.frequency = positiveNumber(parser, "frequency");
    if (parser.isSet("event"))
        sampling.event = parser.values("event").join(',').toStdString();
    sampling.followsFramePointers = parser.value("unwind") == "fp";
    if (parser.isSet("unwind") && !sampling.followsFramePointers && parser.value("unwind") != "dwarf")
        refuse("unwind", parser.value("unwind"), "dwarf or fp");
    return sampling;
}

std::string Sampling::processName() const {
    std::optional<std::string> name = recorder::readFile("/proc/" + std::to_string(process) + "/comm");
    if (!name || name->empty())
        throw Error("there is no process " + std::to_string(process));
    name->pop_back();
    std::ranges::replace_if(*name, [](unsigned char c) { return c == '/' || c < ' '; }, '_');
    return *name;
}

} // namespace capview::cli
