// Java Flight Recorder files, through the JDK's `jfr print`. Its text rounds figures and times, and its JSON takes
// fifty times the room for a stack. So it runs twice at once: the JSON gives the events, and the text their stacks.

#include "model/formats/jfr/jfr.h"

#include "model/base/parallel.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/jfr/events.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/io/tool.h"
#include "model/profile/stack_builder.h"
#include "model/text/units.h"

#include <QDir>
#include <QTemporaryDir>
#include <QtEndian>

#include <algorithm>
#include <deque>

namespace capview {
namespace {

using namespace jfr;

constexpr auto npos = std::string_view::npos;

/// The stack of each event, innermost call first.
class Stacks {
public:
    struct Stack {
        std::size_t type, start, end;
    };

    explicit Stacks(Profile& profile) : profile_(profile) {}

    void read(Input& input) {
        LineReader lines(input);
        bool isInStack = false;
        for (std::string_view line; lines.next(line);) {
            if (isInStack && skipPrefix(line, "    ")) {
                if (line != "...")
                    sites_.push_back(siteOf(line));
                stacks_.back().end = sites_.size();
            } else if (line.starts_with("jdk.") && line.ends_with(" {")) {
                stacks_.push_back({eventTypeOf(takeWord(line)), sites_.size(), sites_.size()});
            } else {
                isInStack = line == "  stackTrace = [" && !stacks_.empty();
            }
        }
    }

    const std::vector<Stack>& all() const { return stacks_; }
    std::span<const SiteId> sitesOf(const Stack& stack) const {
        return std::span(sites_).subspan(stack.start, stack.end - stack.start);
    }

private:
    SiteId siteOf(std::string_view frame) {
        if (const auto known = siteOfFrame_.find(frame); known != siteOfFrame_.end())
            return known->second;
        return siteOfFrame_[frames_.emplace_back(frame)] = addSite(frame);
    }

    /// `java.util.HashMap$Node.find(int) line: 12`. A recording names no files, but Java's are named after their
    /// classes.
    SiteId addSite(std::string_view frame) {
        constexpr std::string_view kLine = " line: ";
        std::uint32_t line = 0;
        if (const std::size_t at = frame.rfind(kLine); at != npos) {
            line = parseInteger<std::uint32_t>(frame.substr(at + kLine.size())).value_or(0);
            frame = frame.substr(0, at);
        }
        skipPrefix(frame, ".");
        const std::string_view type = beforeLastDot(frame.substr(0, frame.find('(')));
        std::string file;
        if (line != 0 && !type.empty()) {
            file = type.substr(0, type.find('$'));
            std::ranges::replace(file, '.', '/');
            file += ".java";
        }
        const FunctionId function = profile_.functions.intern(beforeLastDot(type.substr(0, type.find('$'))),
                                                              frame.empty() ? kUnknownName : frame);
        return profile_.sites.intern({function, profile_.sites.internFile(file), line});
    }

    static std::string_view beforeLastDot(std::string_view name) {
        return name.substr(0, contains(name, ".") ? name.rfind('.') : 0);
    }

    Profile& profile_;
    std::deque<std::string> frames_;
    tsl::robin_map<std::string_view, SiteId> siteOfFrame_;
    std::vector<SiteId> sites_;
    std::vector<Stack> stacks_;
};

/// Adds the metrics that the events have, and returns the one of each type.
std::vector<std::size_t> addMetrics(const Recording& all, Profile& profile) {
    std::vector<std::size_t> metrics;
    for (const EventType& type : eventTypes()) {
        const bool occurs = std::ranges::count(all.events, metrics.size(), &Recording::Event::type) > 0;
        metrics.push_back(profile.metricNamed(type.metric).value_or(profile.metrics.size()));
        if (occurs && metrics.back() == profile.metrics.size())
            profile.addMetric(
                {.name = std::string(type.metric),
                 .unit = std::string(type.unit),
                 .kind = type.kind,
                 .method = type.kind == Metric::Kind::Waiting ? Metric::Method::Timed : Metric::Method::Sampled,
                 .meaning = std::string(type.meaning)});
    }
    if (profile.metrics.empty())
        profile.addMetric({"samples", "samples"});
    return metrics;
}

void addSections(const Recording& all, Profile& profile) {
    Dump& dump = profile.dumps.emplace_back();
    std::string_view command = all.process.command;
    dump.program = lastPathPart(takeWord(command));
    dump.process = all.process;
    addFreeFact(dump.facts, "Virtual machine", all.machine);
    for (const Recording::Thread& thread : all.threads)
        describeThread(profile.addSection({}, {}), thread.name, thread.id == 0 ? "" : std::to_string(thread.id));
}

void addSamples(const Recording& all, const Stacks& stacks, std::span<const std::size_t> metrics, Profile& profile) {
    const SiteId cutOff = profile.sites.intern({profile.functions.intern({}, kCutOffName)});
    StackBuilder builder(profile);
    std::vector<SiteId> sites;
    std::vector<FunctionId> functions;
    std::size_t index = 0;
    Count cut = 0, unweighed = 0;
    for (;
         index < std::min(all.events.size(), stacks.all().size()) && all.events[index].type == stacks.all()[index].type;
         ++index) {
        const Recording::Event& event = all.events[index];
        unweighed += event.cost < 0;
        if (event.cost < 0)
            continue;
        const std::span<const SiteId> stack = stacks.sitesOf(stacks.all()[index]);
        sites.assign(event.isCutOff, cutOff);
        sites.insert(sites.end(), stack.rbegin(), stack.rend());
        functions.resize(sites.size());
        std::ranges::transform(sites, functions.begin(), [&](SiteId site) { return profile.sites[site].function; });
        builder.addStack(event.thread, functions, sites, {event.time, event.labels});
        builder.addCost(metrics[event.type], {event.cost});
        cut += event.isCutOff;
    }
    builder.finish();
    profile.notices.addCounted(unweighed, "events without a size or a length are left out");
    profile.notices.addCountedDamage(static_cast<Count>(std::max(all.events.size(), stacks.all().size()) - index),
                                     "events that jfr did not print whole are left out");
    if (cut > 0)
        profile.notices.add(formatShare(shareOf(static_cast<double>(cut), static_cast<double>(index))) +
                            " of the events are under " + std::string(kCutOffName) +
                            ", because their stacks were deeper than the recorder keeps. Run java with "
                            "-XX:FlightRecorderOptions:stackdepth=2048");
}

/// A recording is a row of chunks, each of which starts with its size.
qint64 sizeOfWholeChunks(QFile& file) {
    constexpr qint64 kSizeAt = 8, kHeaderBytes = 68;
    qint64 end = 0;
    for (;;) {
        const QByteArray header = file.seek(end) ? file.read(kHeaderBytes) : QByteArray();
        const qint64 size = header.size() == kHeaderBytes ? qFromBigEndian<qint64>(header.constData() + kSizeAt) : 0;
        if (!header.startsWith("FLR") || size <= kHeaderBytes || size > file.size() - end)
            return end;
        end += size;
    }
}

/// jfr takes only a name that ends in .jfr, in the C locale only one in ASCII, and nothing of a file that is cut off.
QString fileForJfr(const QString& path, const QTemporaryDir& folder, Notices& notices) {
    QFile file(path);
    const qint64 size = file.open(QIODevice::ReadOnly) ? sizeOfWholeChunks(file) : 0;
    if (size == 0)
        throw Error("the recording is cut off or damaged, and none of its chunks is whole");
    const bool isWhole = size == file.size();
    if (!isWhole)
        notices.addDamage("byte " + std::to_string(size) + ": reading stopped, because the file is cut off or damaged");
    const QString name = fileArgument(folder.filePath("recording.jfr"));
    if (!folder.isValid() ||
        !(isWhole ? QFile::link(path, name)
                  : QFile::copy(path, name) && QFile::setPermissions(name, QFile::ReadOwner | QFile::WriteOwner) &&
                        QFile::resize(name, size)))
        throw Error("it cannot be copied to " + QDir::tempPath() + " for the program that reads it");
    return name;
}

void read(const Reading& reading) {
    Profile& profile = reading.profile;
    const ToolFile file(reading.source.path, reading.input);
    const QTemporaryDir folder;
    const QString path = fileForJfr(file.path(), folder, profile.notices);
    QStringList types;
    for (const EventType& type : eventTypes())
        types += QString::fromUtf8(type.name);

    // Java's optimising compiler takes longer over a small recording than it saves.
    constexpr qint64 kSmallBytes = 8 << 20;
    const QStringList command =
        QFileInfo(path).size() < kSmallBytes ? QStringList{"-J-XX:TieredStopAtLevel=1", "print"} : QStringList{"print"};
    const auto printing = [&](const QStringList& options) {
        return [&, options](Notices& notices) {
            return runTool("jfr", command + options + QStringList{path}, reading.progress, notices);
        };
    };
    const QString all = types.join(',') + ',' + QString::fromUtf8(kOtherEvents);
    readPrinted(printing({"--json", "--stack-depth", "0", "--events", all}),
                printing({"--stack-depth", "1000000", "--events", types.join(',')}), profile);
}

bool recognises(std::string_view head) {
    return head.starts_with(std::string_view("FLR\0\0", 5));
}

} // namespace

void jfr::readPrinted(const Printing& json, const Printing& text, Profile& profile) {
    Recording events;
    Stacks stacks(profile);
    Notices repeated; // Both runs complain of the same things.
    parallelFor(2, [&](std::size_t run) {
        Input input = run == 0 ? json(events.notices) : text(repeated);
        run == 0 ? readEvents(input, events) : stacks.read(input);
    });
    profile.notices.addAll(repeated.isDamaged() && !events.notices.isDamaged() ? repeated : events.notices,
                           "jfr print");
    profile.labels = std::move(events.labels);
    const std::vector<std::size_t> metrics = addMetrics(events, profile);
    addSections(events, profile);
    addSamples(events, stacks, metrics, profile);
}

extern const Format kJfrFormat{"jfr", "Java Flight Recorder", recognises, read};

} // namespace capview
