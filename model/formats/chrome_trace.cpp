// Chrome's trace events: spans, and samples as V8 profiles, whole or in chunks, or as a table beside the events.

#include "model/base/limits.h"
#include "model/formats/facts.h"
#include "model/formats/format.h"
#include "model/formats/v8_profile.h"
#include "model/io/json_reader.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"
#include "model/profile/span_builder.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace capview {
namespace {

constexpr int kMicroseconds = 3;

struct Event {
    std::string phase, name, category, process, thread, id, detail, file, givenName, frame;
    std::optional<Decimal> time, length;

    void clear() {
        for (std::string* text : {&phase, &name, &category, &process, &thread, &id, &detail, &file, &givenName, &frame})
            text->clear();
        time = length = std::nullopt;
    }
};

struct Thread {
    std::string process, id, name;
    SpanBuilder spans;
    std::vector<const V8Profile*> profiles;
    std::vector<std::int64_t> sampledFrames;
    bool isScheduledOut = false;

    bool empty() const { return spans.empty() && profiles.empty() && sampledFrames.empty(); }
};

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
        attachEvents(root_);
        attachEvents(root_["traceEvents"]);
        attachSampleTable();
        for (const char* group : {"metadata", "otherData", "viztracer_metadata"}) {
            root_[group].onKey = [this](std::string_view key) { key_ = key; };
            root_[group][kAnyKey].onValue = [this](const JsonValue& value) { addFact(value); };
        }
    }

    void read(Input& input) {
        if (isOneDocument(input.head()))
            readJson(input, root_, profile_.notices);
        else
            readJsonLines(input, root_[kItems], profile_.notices);
        chooseMetrics();
        std::set<std::string_view> processes;
        for (const Thread& thread : threads_)
            if (!thread.empty())
                processes.insert(thread.process);
        for (Thread& thread : threads_)
            if (!thread.empty())
                addSection(thread, processes.size() > 1);
        if (profile_.sections.empty()) {
            profile_.notices.add("the trace has no durations: none of its events is a span or a sample");
            profile_.addSection({}, {});
        }
        profile_.dumps.back().facts = std::move(facts_);
        if (processes.size() == 1)
            profile_.dumps.back().program = processNames_[std::string(*processes.begin())];
        profile_.notices.addCountedDamage(untimed_, "spans without a time or a length are left out");
        profile_.notices.addCountedDamage(flaws_.unbegun, "end events with no begin are left out");
        profile_.notices.addCountedDamage(flaws_.unended, "spans with no end last until their thread's last event");
        profile_.notices.addCountedDamage(flaws_.overlapping, "spans that overlap without nesting are cut to fit");
    }

private:
    void attachEvents(JsonPlace& events) {
        events.afterFlaw = JsonPlace::AfterFlaw::Resume;
        JsonPlace& event = events[kItems];
        event.onBegin = [this] {
            event_.clear();
            if (!v8_.profile().empty())
                v8_.profile() = {};
        };
        event.onEnd = [this] { addEvent(); };
        event["ph"].into(event_.phase);
        event["ts"].into(event_.time);
        event["pid"].into(event_.process);
        event["tid"].into(event_.thread);
        event["dur"].into(event_.length);
        event["cat"].into(event_.category);
        event["name"].into(event_.name);
        event["args"]["name"].into(event_.givenName);
        event["args"]["detail"].into(event_.detail);
        event["args"]["filename"].into(event_.file);
        event["id"].into(event_.id);
        v8_.attach(event["args"]["data"]["cpuProfile"]);
        event["args"]["data"].link("timeDeltas", event["args"]["data"]["cpuProfile"]["timeDeltas"]);
    }

    void attachSampleTable() {
        JsonPlace& sample = root_["samples"][kItems];
        root_["samples"].afterFlaw = JsonPlace::AfterFlaw::Resume;
        JsonPlace& frame = root_["stackFrames"][kAnyKey];
        sample.onBegin = frame.onBegin = [this] { event_.clear(); };
        sample["pid"].into(event_.process);
        sample["tid"].into(event_.thread);
        sample["sf"].into(event_.frame);
        sample.onEnd = [this] { threadOfSample().sampledFrames.push_back(frameId(event_.frame)); };

        root_["stackFrames"].onKey = [this](std::string_view key) { key_ = key; };
        frame["name"].into(event_.name);
        frame["category"].into(event_.category);
        frame["parent"].into(event_.frame);
        frame.onEnd = [this] {
            table_.nodes.push_back(
                {frameId(key_), event_.frame.empty() ? kUnknown : frameId(event_.frame), function()});
        };
    }

    void addFact(const JsonValue& value) {
        std::string text;
        value.copyTo(text);
        addFreeFact(facts_, key_, text);
    }

    std::int64_t frameId(const std::string& key) {
        return frameIds_.try_emplace(key, std::ssize(frameIds_)).first->second;
    }

    Thread& thread() {
        if (current_ && current_->id == event_.thread && current_->process == event_.process)
            return *current_;
        Thread*& known = threadOfKey_[event_.process + '\0' + event_.thread];
        if (!known) {
            limits::checkSections(threads_.size() + 1);
            known = &threads_.emplace_back(Thread{event_.process, event_.thread});
            firstThreadOfId_.try_emplace(event_.thread, known);
        }
        return *(current_ = known);
    }

    /// A sample need not name its process.
    Thread& threadOfSample() {
        const auto found = event_.process.empty() ? firstThreadOfId_.find(event_.thread) : firstThreadOfId_.end();
        return found == firstThreadOfId_.end() ? thread() : *found->second;
    }

    FunctionId function() {
        if (event_.name.empty())
            event_.name = kUnknownName;
        if (!event_.file.empty() && isOfSampler(event_.category))
            return profile_.functions.intern(lastPathPart(event_.file), event_.name, event_.file);
        if (event_.detail.empty())
            return profile_.functions.intern(event_.category, event_.name);
        // Compilers name the phase and give its subject as a detail, so grouping by module sums the phases.
        return profile_.functions.intern(event_.category.empty() ? event_.name : event_.category,
                                         event_.name + " " + event_.detail);
    }

    void addEvent() {
        const char phase = event_.phase.size() == 1 ? event_.phase.front() : '?';
        if (phase == 'X' || phase == 'B' || phase == 'E')
            addSpan(phase);
        else if (phase == 'M' && event_.name == "thread_name")
            thread().name = event_.givenName;
        else if (phase == 'M' && event_.name == "process_name")
            processNames_[event_.process] = event_.givenName;
        else if (event_.name == "Profile" || event_.name == "ProfileChunk" || event_.name == "CpuProfile")
            addSamples();
    }

    void addSpan(char phase) {
        if (isEndOfPreemption(phase))
            return;
        hasCalls_ = hasCalls_ || (phase != 'E' && !isOfSampler(event_.category));
        if (!event_.time || (phase == 'X' && (!event_.length || event_.length->digits < 0)))
            ++untimed_;
        else if (phase == 'X')
            thread().spans.addSpan(function(), event_.time->scaled(kMicroseconds),
                                   event_.length->scaled(kMicroseconds));
        else if (phase == 'B')
            thread().spans.addBegin(function(), event_.time->scaled(kMicroseconds));
        else
            thread().spans.addEnd(event_.time->scaled(kMicroseconds));
    }

    /// When a thread was pre-empted, uftrace ends a span that it never began, which would end a call too early.
    bool isEndOfPreemption(char phase) {
        return event_.name == "linux:schedule" && !std::exchange(thread().isScheduledOut, phase == 'B') && phase == 'E';
    }

    /// Chunks come from the sampler's own thread; the `Profile` event with their id names the one that was sampled.
    void addSamples() {
        const bool isWhole = event_.name == "CpuProfile";
        Sampling& sampling =
            samplings_[{event_.process, isWhole ? "#" + std::to_string(samplings_.size()) : event_.id}];
        if (!sampling.thread || event_.name == "Profile")
            sampling.thread = &thread();
        if (!v8_.profile().empty())
            sampling.chunks.emplace(event_.time.value_or(Decimal()).scaled(kMicroseconds),
                                    std::exchange(v8_.profile(), {}));
    }

    void chooseMetrics() {
        bool hasTimes = false;
        for (auto& [key, sampling] : samplings_) {
            for (auto& [time, chunk] : std::exchange(sampling.chunks, {}))
                sampling.whole.append(chunk);
            if (!sampling.whole.samples.empty()) {
                sampling.thread->profiles.push_back(&sampling.whole);
                hasTimes = true;
            }
        }
        const bool hasCounts = std::ranges::any_of(threads_, [](const Thread& t) { return !t.sampledFrames.empty(); });
        const bool hasSpans = std::ranges::any_of(threads_, [](const Thread& t) { return !t.spans.empty(); });
        hasCalls_ = hasCalls_ && hasSpans;
        if (hasSpans || (!hasTimes && !hasCounts))
            profile_.metrics.push_back({"time", "ns"});
        countMetric_ = profile_.metrics.size();
        if (hasCounts)
            profile_.metrics.push_back({"samples", "samples"});
        if (hasTimes)
            profile_.metrics.push_back({"sampled time", "ns"});
        profile_.defaultMetric = profile_.metrics.size() - 1;
    }

    void addSection(Thread& thread, bool hasSeveralProcesses) {
        TreeBuilder tree({profile_.metrics.size(), hasCalls_, hasCalls_});
        thread.spans.finish({tree, 0}, flaws_);
        for (const V8Profile* sampled : thread.profiles)
            sampled->addTimesTo(tree, profile_.defaultMetric, profile_);
        table_.samples = std::move(thread.sampledFrames);
        if (!table_.samples.empty())
            table_.addCountsTo(tree, countMetric_, profile_);
        // What no span passed through was only sampled.
        std::ranges::replace(tree.rows().calls, 0, kUnknown);

        const auto named = processNames_.find(thread.process);
        const std::string process = named == processNames_.end() ? "Process" : named->second;
        const std::string label(trimmed(thread.name.empty() ? "Thread " + thread.id : thread.id + " " + thread.name));
        const std::string name = process + " " + thread.process + ": " + label;
        profile_.addSection(name, hasSeveralProcesses ? name : label).tree = tree.finish();
    }

    struct Sampling {
        Thread* thread = nullptr;
        std::multimap<Cost, V8Profile> chunks; ///< By time.
        V8Profile whole;
    };

    Profile& profile_;
    JsonPlace root_;
    V8Parser v8_;
    Event event_;
    std::string key_;
    Facts facts_;

    std::deque<Thread> threads_;
    Thread* current_ = nullptr;
    tsl::robin_map<std::string, Thread*> threadOfKey_, firstThreadOfId_;
    std::map<std::string, std::string> processNames_;
    std::map<std::pair<std::string, std::string>, Sampling> samplings_;
    V8Profile table_;
    tsl::robin_map<std::string, std::int64_t> frameIds_;

    bool hasCalls_ = false;
    std::size_t countMetric_ = 0;
    Count untimed_ = 0;
    SpanBuilder::Flaws flaws_;
};

bool recognises(std::string_view head) {
    return isOneDocument(head) || hasAnEventOnEachLine(head);
}

} // namespace

extern const Format kChromeTraceFormat{"chrome-trace", "Chrome trace events", recognises, [](const Reading& reading) {
                                           TraceReader(reading.profile).read(reading.input);
                                       }};

} // namespace capview
