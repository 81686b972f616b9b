// Chrome's trace events: spans, and samples as V8 profiles, whole or in chunks, or as a table beside the events.

#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/pseudo_frames.h"
#include "model/formats/trace/trace.h"
#include "model/formats/v8/v8_parser.h"
#include "model/io/json_reader.h"
#include "model/io/line_reader.h"

#include <QFileInfo>

#include <utility>

namespace capview {
namespace {

constexpr int kMicroseconds = 3;

/// Of a process or a thread. It is mostly a number, which is quicker to compare than to spell.
struct Id {
    std::int64_t number = kUnknown;
    std::string word;

    void readFrom(JsonPlace& place) {
        place.onValue = [this](const JsonValue& value) {
            number = value.integer();
            if (number == kUnknown)
                value.copyTo(word);
        };
    }
    void clear() {
        number = kUnknown;
        word.clear();
    }
    std::string text() const { return number == kUnknown ? word : std::to_string(number); }
    auto operator<=>(const Id&) const = default;
};

struct Event {
    std::string phase, name, category, id, globalId, scope, detail, file, givenName, frame;
    Id process, thread;
    std::optional<Decimal> time, length, weight, meanLength;
    std::int64_t line = 0;

    void clear() {
        for (std::string* text : {&phase, &name, &category, &id, &globalId, &scope, &detail, &file, &givenName, &frame})
            text->clear();
        process.clear();
        thread.clear();
        time = length = weight = meanLength = std::nullopt;
        line = 0;
    }
    char kind() const { return phase.size() == 1 ? phase.front() : '?'; }
    Time nanoseconds() const { return time ? time->scaled(kMicroseconds) : kUnknown; }
};

/// As py-spy, VizTracer, PyTorch and Hermes name them.
bool isOfScript(std::string_view category) {
    return category == "py-spy" || category == "fee" || category == "FEE" || category == "python_function" ||
           category == "JavaScript";
}

/// py-spy, dotnet-trace and PerfView write a run of samples as a span, which looks like one call but may be millions.
bool isOfSampler(std::string_view category) {
    return category == "py-spy" || category == "sampleEvent";
}

bool isOneDocument(std::string_view head) {
    // The last ones are what some writers put, at length, before the events.
    return hasJsonPath(head, {"traceEvents", "[]/ph", "stackFrames", "samples/[]/sf", "displayTimeUnit",
                              "metadata/dataOrigin", "metadata/enhancedTraceVersion", "deviceProperties"});
}

bool hasAnEventOnEachLine(std::string_view head) {
    constexpr std::uint64_t kLinesSearched = 5;
    LineReader lines(head);
    for (std::string_view line; lines.number() < kLinesSearched && lines.next(line);)
        if (trimmedLeft(line).starts_with('{') && hasJsonPath(line, {"ph"}))
            return true;
    return false;
}

class TraceReader {
public:
    explicit TraceReader(Profile& profile) : profile_(profile), v8_(profile.functions) {
        attachEvent(root_.entries("ph"));
        attachEvent(root_["traceEvents"].entries("ph"));
        attachSampleTable();
        for (const char* group : {"metadata", "otherData", "viztracer_metadata"}) {
            root_[group].onKey = [this](std::string_view key) { key_ = key; };
            root_[group][kAnyKey].onValue = [this](const JsonValue& value) { addFact(value); };
        }
    }

    void read(Input& input, const QString& path) {
        if (isOneDocument(input.head()))
            readJson(input, root_, profile_.notices);
        else
            readJsonLines(input, root_, profile_.notices);
        for (auto& [key, sampling] : samplings_)
            sampling.thread->samplings.push_back(std::move(sampling.run));
        profile_.notices.addCountedDamage(unusable_, "events without a kind, a time or a length are left out");
        if (hasTotals_)
            profile_.notices.add("clang's Total rows count the same time again, so the sum over all threads is too "
                                 "high; the first section is the compilation itself");
        addSections(trace_, QFileInfo(path).fileName().toStdString(), profile_);
    }

private:
    void attachEvent(JsonPlace& event) {
        event.onBegin = [this] {
            event_.clear();
            if (!v8_.profile().empty() || v8_.profile().start || !v8_.profile().lines.empty())
                v8_.profile() = {};
        };
        event.onEnd = [this] { addEvent(); };
        event.onDamage = [this] { noteLoss(); };
        event["ph"].into(event_.phase);
        event["ts"].into(event_.time);
        event_.process.readFrom(event["pid"]);
        event_.thread.readFrom(event["tid"]);
        event["dur"].into(event_.length);
        event["cat"].into(event_.category);
        event["name"].into(event_.name);
        JsonPlace& arguments = event["args"];
        arguments["name"].into(event_.givenName);
        arguments["detail"].into(event_.detail);
        arguments["filename"].into(event_.file);
        arguments["line"].into(event_.line);
        arguments["avg ms"].into(event_.meanLength);
        v8_.attach(arguments["data"]["cpuProfile"]);
        v8_.attachTimes(arguments["data"]);
        event["id"].into(event_.id);
        event["id2"]["local"].into(event_.id);
        event["id2"]["global"].into(event_.globalId);
        event["scope"].into(event_.scope);
    }

    void attachSampleTable() {
        JsonPlace& sample = root_["samples"].entries("sf");
        JsonPlace& frame = root_["stackFrames"][kAnyKey];
        sample.onBegin = frame.onBegin = [this] { event_.clear(); };
        event_.process.readFrom(sample["pid"]);
        event_.thread.readFrom(sample["tid"]);
        sample["sf"].into(event_.frame);
        sample["ts"].into(event_.time);
        sample["weight"].into(event_.weight);
        sample.onEnd = [this] {
            const Cost weight = event_.weight.value_or(Decimal{1}).scaled(Trace::kWeightDecimals);
            threadOfSample().samples.push_back({event_.nanoseconds(), weight, frameId(event_.frame)});
        };

        root_["stackFrames"].onKey = [this](std::string_view key) { key_ = key; };
        frame["name"].into(event_.name);
        frame["category"].into(event_.category);
        frame["parent"].into(event_.frame);
        frame.onEnd = [this] {
            trace_.frames.nodes.push_back(
                {frameId(key_), event_.frame.empty() ? kUnknown : frameId(event_.frame), function()});
        };
    }

    void addFact(const JsonValue& value) {
        std::string text;
        value.copyTo(text);
        addFreeFact(trace_.facts, key_, text);
    }

    std::int64_t frameId(const std::string& key) {
        return frameIds_.try_emplace(key, std::ssize(frameIds_)).first->second;
    }

    Trace::Process& process() {
        Trace::Process*& known = processes_[event_.process];
        if (!known) {
            limits::checkSections(processes_.size());
            known = &trace_.processes.emplace_back(Trace::Process{event_.process.text()});
        }
        return *known;
    }

    Trace::Thread& thread() {
        if (current_ && current_->first.first == event_.process && current_->first.second == event_.thread)
            return *current_->second;
        current_ = &*threads_.try_emplace({event_.process, event_.thread}).first;
        if (!current_->second) {
            limits::checkSections(threads_.size());
            current_->second = &trace_.threads.emplace_back(Trace::Thread{event_.thread.text()});
            process().threads.push_back(current_->second);
            firstThreadOfId_.try_emplace(event_.thread, current_->second);
        }
        return *current_->second;
    }

    /// A sample need not name its process.
    Trace::Thread& threadOfSample() {
        const auto found = event_.process == Id() ? firstThreadOfId_.find(event_.thread) : firstThreadOfId_.end();
        return found == firstThreadOfId_.end() ? thread() : *found->second;
    }

    FunctionId function() {
        FunctionTable& functions = profile_.functions;
        const std::size_t known = functions.size();
        const FunctionId function = intern(event_.name.empty() ? kUnknownName : event_.name);
        if (function < known)
            return function;
        const bool isTotal = event_.meanLength && event_.name.starts_with("Total ");
        hasTotals_ = hasTotals_ || isTotal;
        // PyTorch repeats the whole recording as a span.
        if (isTotal || event_.name.starts_with("PyTorch Profiler (") ||
            (event_.category == "sampleEvent" && isPseudoFrame(event_.name)))
            functions.mark(function, Trait::Synthetic);
        else if (isOfScript(event_.category))
            functions.mark(function, Trait::Script);
        return function;
    }

    FunctionId intern(std::string_view name) {
        FunctionTable& functions = profile_.functions;
        if (!event_.file.empty() && isOfSampler(event_.category))
            return functions.intern(functions.addModule(event_.file), name, event_.file);
        if (event_.detail.empty())
            return functions.intern(event_.category, name);
        // Compilers name the phase and give its subject as a detail, so grouping by module sums the phases.
        return functions.intern(event_.category.empty() ? name : event_.category,
                                std::string(name) + " " + event_.detail);
    }

    std::uint32_t functionOrSite(const Trace::Thread& owner) {
        if (!owner.hasSites)
            return function();
        const auto line = static_cast<std::uint32_t>(std::max<std::int64_t>(event_.line, 0));
        return profile_.sites.intern({function(), profile_.sites.internFile(event_.file), line});
    }

    void addEvent() {
        const char phase = event_.kind();
        if (phase == 'X' || phase == 'B' || phase == 'E')
            addSpan(phase);
        else if (phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F')
            addAsync(phase == 'b' || phase == 'S');
        else if (phase == 'M' && event_.name == "thread_name")
            thread().name = event_.givenName;
        else if (phase == 'M' && event_.name == "process_name")
            process().name = event_.givenName;
        else if (event_.name == "Profile" || event_.name == "ProfileChunk" || event_.name == "CpuProfile")
            addSamples();
        else if (event_.phase.size() > 1)
            leaveOut();
    }

    /// What was read of a lost event may show that it neither began nor ended a call.
    void noteLoss() {
        if (event_.kind() == '?' || event_.kind() == 'B' || event_.kind() == 'E')
            ++lostEvents_;
    }

    void leaveOut() {
        ++unusable_;
        noteLoss();
    }

    void addSpan(char phase) {
        if (isEndOfPreemption(phase))
            return;
        if (!event_.time || (phase == 'X' && (!event_.length || event_.length->digits < 0)))
            return leaveOut();
        Trace::Thread& owner = thread();
        owner.hasCalls = owner.hasCalls || (phase != 'E' && !isOfSampler(event_.category));
        if (owner.spans.empty())
            owner.hasSites = event_.line > 0 && !event_.file.empty() && isOfSampler(event_.category);
        if (phase == 'X')
            return owner.spans.addSpan(functionOrSite(owner), event_.nanoseconds(),
                                       event_.length->scaled(kMicroseconds));
        if (std::exchange(owner.lostEvents, lostEvents_) != lostEvents_)
            owner.spans.addGap();
        if (phase == 'B')
            owner.spans.addBegin(functionOrSite(owner), event_.nanoseconds(), event_.name);
        else
            owner.spans.addEnd(event_.nanoseconds(), event_.name);
    }

    /// When a thread was pre-empted, uftrace ends a span that it never began, which is no flaw.
    bool isEndOfPreemption(char phase) {
        return event_.name == "linux:schedule" && !std::exchange(thread().isScheduledOut, phase == 'B') && phase == 'E';
    }

    void addAsync(bool isBegin) {
        if (!event_.time)
            return leaveOut();
        const std::string id = event_.category + '\0' + event_.scope + '\0' + event_.id + '\0' + event_.globalId;
        // Work with a global id may end in another process than the one that began it.
        Trace::Process& owner =
            event_.globalId.empty() ? process() : *processOfId_.try_emplace(id, &process()).first->second;
        owner.async.add(id, event_.name, isBegin ? function() : kNoFunction, event_.nanoseconds());
    }

    /// Chunks come from the sampler's own thread; the `Profile` event with their id names the one that was sampled.
    void addSamples() {
        const bool isWhole = event_.name == "CpuProfile";
        Sampling& sampling =
            samplings_[{event_.process, isWhole ? "#" + std::to_string(samplings_.size()) : event_.id}];
        if (!sampling.thread || event_.name == "Profile") {
            sampling.thread = &thread();
            sampling.run.announced = event_.nanoseconds();
        }
        sampling.run.chunks.emplace(event_.nanoseconds(), std::exchange(v8_.profile(), {}));
    }

    struct Sampling {
        Trace::Thread* thread = nullptr;
        Trace::Sampling run;
    };
    using Threads = std::map<std::pair<Id, Id>, Trace::Thread*>;

    Profile& profile_;
    JsonPlace root_;
    V8Parser v8_;
    Event event_;
    std::string key_;
    Trace trace_;

    Threads threads_;
    Threads::value_type* current_ = nullptr;
    std::map<Id, Trace::Thread*> firstThreadOfId_;
    std::map<Id, Trace::Process*> processes_;
    tsl::robin_map<std::string, Trace::Process*> processOfId_;
    std::map<std::pair<Id, std::string>, Sampling> samplings_;
    tsl::robin_map<std::string, std::int64_t> frameIds_;

    bool hasTotals_ = false;
    Count unusable_ = 0, lostEvents_ = 0;
};

bool recognises(std::string_view head) {
    return isOneDocument(head) || hasAnEventOnEachLine(head);
}

void read(const Reading& reading) {
    TraceReader(reading.profile).read(reading.input, reading.source.path);
}

} // namespace

extern const Format kChromeTraceFormat{"chrome-trace", "Chrome trace events", recognises, read};

} // namespace capview
