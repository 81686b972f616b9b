#include "model/formats/trace/trace.h"

#include "model/base/parallel.h"
#include "model/io/scan.h"

#include <algorithm>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace capview {
namespace {

constexpr Cost kOneSample = 1'000'000;
constexpr NodeId kLargeTree = 100'000;

void returnFreedMemory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/// A run of V8's profiler, put together from its chunks.
struct Sampled {
    V8Profile v8;
    std::vector<V8Profile::Sample> samples;
};

/// What becomes one section.
struct Part {
    SpanBuilder spans;
    bool hasCalls = false, isAsync = false;
    std::vector<Sampled> sampled;
    std::vector<V8Profile::Sample> tableSamples;
    bool hasSites = false;
    SpanBuilder::Flaws flaws;

    bool hasSamples() const { return !sampled.empty() || !tableSamples.empty(); }
};

class SectionMaker {
public:
    SectionMaker(Trace& trace, Profile& profile) : trace_(trace), profile_(profile) {}

    void make(const std::string& run) {
        for (Trace::Process& process : trace_.processes)
            addProcess(process);
        if (parts_.empty()) {
            profile_.notices.add("the trace has no durations: none of its events is a span or a sample");
            profile_.addSection({}, {});
            parts_.emplace_back();
        }
        nameDumps(run);
        chooseMetrics();
        // Samples add to the profile's functions and sites, which one core at a time may do.
        parallelFor(parts_.size(), [this](std::size_t index) {
            if (!parts_[index].hasSamples())
                build(index);
        });
        for (std::size_t index = 0; index < parts_.size(); ++index)
            if (parts_[index].hasSamples())
                build(index);
        reportFlaws();
    }

private:
    void addProcess(Trace::Process& process) {
        constexpr std::size_t kMostLanes = 10'000;
        const std::size_t first = parts_.size();
        const std::string title = (process.name.empty() ? "Process" : process.name) + " " + process.id;
        const auto addSection = [&](Part part, const std::string& label) -> Section& {
            limits::checkSections(parts_.size() + 1);
            if (parts_.size() == first)
                profile_.dumps.push_back(
                    {.program = process.name, .title = title, .process = {.id = parseInteger(process.id).value_or(0)}});
            parts_.push_back(std::move(part));
            return profile_.addSection(title + ": " + label, label);
        };
        for (Trace::Thread* thread : process.threads) {
            Part part{std::move(thread->spans), thread->hasCalls,           false,
                      sampledOf(*thread),       std::move(thread->samples), thread->hasSites};
            if (part.spans.empty() && !part.hasSamples())
                continue;
            const std::string label = thread->name.empty() ? "Thread " + thread->id : thread->id + " " + thread->name;
            Section& section = addSection(std::move(part), std::string(trimmed(label)));
            section.threadId = parseInteger(thread->id).value_or(0);
            section.threadName = thread->name;
        }
        std::vector<SpanBuilder> lanes = process.async.lanes(kMostLanes - lanes_, asyncFlaws_);
        lanes_ += lanes.size();
        for (std::size_t lane = 0; lane < lanes.size(); ++lane)
            addSection({std::move(lanes[lane]), true, true}, "Async " + std::to_string(lane + 1)).threadName = "Async";
    }

    /// Two profilers may watch a thread at once, as a page's and DevTools' do. No moment counts twice.
    std::vector<Sampled> sampledOf(Trace::Thread& thread) {
        std::vector<Sampled> all, kept;
        for (Trace::Sampling& sampling : thread.samplings) {
            Sampled sampled;
            for (auto& [time, chunk] : std::exchange(sampling.chunks, {}))
                sampled.v8.append(std::move(chunk));
            if (!sampled.v8.start && sampling.announced != kUnknown)
                sampled.v8.start = {sampling.announced, -3};
            sampled.samples = sampled.v8.takeTimedSamples(profile_.notices);
            if (!sampled.samples.empty())
                all.push_back(std::move(sampled));
        }
        std::ranges::stable_sort(all, std::greater(), [](const Sampled& sampled) {
            return std::pair(difference(sampled.samples.back().time, sampled.samples.front().time),
                             sampled.samples.size());
        });
        std::map<Time, Time> startOfEnd;
        for (Sampled& sampled : all) {
            const std::size_t count = sampled.samples.size();
            const std::size_t repeats = std::erase_if(sampled.samples, [&](const V8Profile::Sample& sample) {
                const auto taken = startOfEnd.lower_bound(sample.time);
                return taken != startOfEnd.end() && taken->second < sample.time + std::max<Cost>(sample.weight, 1);
            });
            const bool isRepeat = repeats > count / 2;
            repeatedSamples_ += static_cast<Count>(isRepeat ? count : repeats);
            if (isRepeat || sampled.samples.empty())
                continue;
            startOfEnd[sampled.samples.back().time] = sampled.samples.front().time;
            kept.push_back(std::move(sampled));
        }
        return kept;
    }

    void nameDumps(const std::string& run) {
        constexpr std::size_t kMostWithFacts = 100;
        for (Dump& dump : std::span(profile_.dumps).first(std::min(kMostWithFacts, profile_.dumps.size())))
            dump.facts = trace_.facts;
        if (profile_.dumps.size() == 1)
            profile_.dumps.front().title.clear();
        else
            for (Dump& dump : profile_.dumps)
                dump.run = run;
    }

    std::size_t addMetric(Metric metric) {
        profile_.addMetric(std::move(metric));
        return profile_.metrics.size() - 1;
    }

    /// Spans, async spans and each kind of samples measure the same moments, so none is added to another.
    void chooseMetrics() {
        const auto any = [this](const auto& test) { return std::ranges::any_of(parts_, test); };
        const bool hasTimes = any([](const Part& part) { return !part.sampled.empty(); });
        const bool hasTable = any([](const Part& part) { return !part.tableSamples.empty(); });
        const bool hasSpans = any([](const Part& part) { return !part.isAsync && !part.spans.empty(); });
        const bool areCalls = any([](const Part& part) { return !part.isAsync && part.hasCalls; });
        hasCalls_ = any([](const Part& part) { return part.hasCalls; });
        if (hasSpans || (!hasTimes && !hasTable && lanes_ == 0))
            addMetric(
                {"time", "ns", 0, Metric::Kind::Elapsed, areCalls ? Metric::Method::Timed : Metric::Method::Sampled});
        if (hasTable)
            chooseTableMetrics(hasTimes ? "table samples" : "samples");
        if (hasTimes) {
            profile_.defaultMetric = timeMetric_ =
                addMetric({.name = "sampled time", .unit = "ns", .sampleCounts = profile_.metrics.size() + 1});
            addMetric({"samples", "samples"});
        }
        if (lanes_ > 0)
            asyncMetric_ = addMetric({"async time", "ns"});
    }

    void chooseTableMetrics(const std::string& countsName) {
        bool isWeighed = false;
        int decimals = 0;
        for (const Part& part : parts_)
            for (const V8Profile::Sample& sample : part.tableSamples) {
                isWeighed = isWeighed || sample.weight != kOneSample;
                while (sample.weight % shifted(kOneSample, -decimals) != 0)
                    ++decimals;
            }
        profile_.defaultMetric = tableMetric_ = profile_.metrics.size();
        if (isWeighed)
            addMetric({.name = "weight", .unit = "none", .decimals = decimals, .sampleCounts = tableMetric_ + 1});
        addMetric({countsName, "samples"});
        for (Part& part : parts_)
            for (V8Profile::Sample& sample : part.tableSamples)
                sample.weight = shifted(sample.weight, decimals - Trace::kWeightDecimals);
    }

    void build(std::size_t index) {
        Part& part = parts_[index];
        SectionBuilder section({profile_.metrics.size(), hasCalls_, hasCalls_});
        EventBuilder events(section, part.isAsync ? asyncMetric_ : 0);
        if (part.hasSites)
            events.enterSitesOf(profile_.sites);
        part.flaws = part.spans.finish(std::move(events));
        for (const Sampled& sampled : std::exchange(part.sampled, {}))
            sampled.v8.addTo(section, sampled.samples, timeMetric_, profile_);
        if (!part.tableSamples.empty())
            trace_.frames.addTo(section, std::exchange(part.tableSamples, {}), tableMetric_, profile_);
        // What no call passed through was only sampled.
        CallTree& rows = section.tree().rows();
        std::ranges::replace_if(rows.calls, [&](Count calls) { return calls == 0 || !part.hasCalls; }, kUnknown);
        if (!part.hasCalls)
            std::ranges::fill(rows.lengths, CallLengths());
        // What other cores have freed is of no use to this one.
        if (rows.size() > kLargeTree)
            returnFreedMemory();
        section.finish(profile_.sections[index]);
    }

    void reportFlaws() {
        SpanBuilder::Flaws flaws;
        for (const Part& part : parts_) {
            flaws.unbegun += part.flaws.unbegun;
            flaws.unended += part.flaws.unended;
            flaws.overlapping += part.flaws.overlapping;
        }
        Notices& notices = profile_.notices;
        notices.addCountedDamage(flaws.unbegun, "end events with no begin are left out");
        notices.addCountedDamage(flaws.unended,
                                 "spans with no end last until their caller's end or their thread's last event");
        notices.addCountedDamage(asyncFlaws_.withoutLane, "async spans past 10,000 at one time are left out");
        // A sound trace has these: callbacks take turns on a thread, async work outlasts it, and profilers run
        // together.
        notices.addCounted(flaws.overlapping, "spans that overlap without nesting are cut to fit");
        notices.addCounted(asyncFlaws_.unpaired, "async events without their begin or end are left out");
        notices.addCounted(repeatedSamples_, "samples that repeat another profile of their thread are left out");
    }

    Trace& trace_;
    Profile& profile_;
    std::vector<Part> parts_; ///< One for each section.
    std::size_t lanes_ = 0, timeMetric_ = 0, tableMetric_ = 0, asyncMetric_ = 0;
    bool hasCalls_ = false;
    AsyncSpans::Flaws asyncFlaws_;
    Count repeatedSamples_ = 0;
};

} // namespace

void addSections(Trace& trace, const std::string& run, Profile& profile) {
    SectionMaker(trace, profile).make(run);
}

} // namespace capview
