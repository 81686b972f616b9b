// The Firefox Profiler's JSON, raw as Gecko writes it, or processed as the profiler and samply do.

#include "model/base/limits.h"
#include "model/base/parallel.h"
#include "model/formats/facts.h"
#include "model/formats/firefox/naming.h"
#include "model/io/json_reader.h"
#include "model/profile/section_builder.h"
#include "model/text/units.h"

#include <algorithm>
#include <atomic>

namespace capview {
namespace {

using namespace firefox;

constexpr double kNanosecondsInMillisecond = 1e6;
constexpr int kNewestRawVersion = 36, kNewestProcessedVersion = 75;

/// samply adds `.1` to an id that it has used before.
std::int64_t idOf(std::string_view text) {
    return std::max<std::int64_t>(parseInteger(text.substr(0, text.find('.'))).value_or(0), 0);
}

/// How the cells of a column become costs.
struct Weighing {
    std::size_t metric = 0;
    double factor = 1;
};

/// A table of samples, with what they cost.
struct Series {
    const SampleTable* table;
    Weighing weight;
    std::optional<Weighing> cpu;
    bool skipsFrees = false;
};

/// A thread that has samples.
struct Lane {
    const Part* part;
    const Thread* thread;
    const Tables* tables;
    std::size_t frameTable, process;
    std::vector<Series> series;
};

class FirefoxReader {
public:
    explicit FirefoxReader(const Reading& reading)
        : reading_(reading), profile_(reading.profile), parts_(readParts(reading.input, profile_.notices)) {}

    void read() {
        if (parts_.empty())
            parts_.emplace_back();
        checkVersion(parts_.front());
        for (const Part& part : parts_)
            for (const Thread& thread : part.threads)
                addLane(part, thread);
        std::ranges::stable_sort(lanes_, {}, &Lane::process);
        addMetrics();
        named_ = nameFrames(frameTables_, reading_);
        for (std::size_t index = 0; index < lanes_.size(); ++index) {
            if (index == 0 || lanes_[index].process != lanes_[index - 1].process)
                addDump(lanes_[index]);
            describeThread(profile_.addSection({}, {}), lanes_[index].thread->name, lanes_[index].thread->id);
        }
        parallelFor(lanes_.size(), [&](std::size_t index) { fill(profile_.sections[index], lanes_[index]); });
        profile_.notices.addCountedDamage(missing_, "stacks and frames that are not in their tables are shown as ???");
    }

private:
    void checkVersion(const Part& part) {
        if (part.processedVersion == 0 && (part.version == 1 || part.version == 2) &&
            std::ranges::all_of(part.threads, [](const Thread& thread) { return thread.samples.stack.empty(); }))
            throw Error("this Firefox profile is from before 2015. Open it in the Firefox Profiler, and save it again");
        if (part.processedVersion == 0 ? part.version > kNewestRawVersion
                                       : part.processedVersion > kNewestProcessedVersion)
            profile_.notices.add("its version of the format is newer than CapView, so details may be missing");
    }

    void addLane(const Part& part, const Thread& thread) {
        if (thread.samples.stack.empty() && thread.scriptAllocations.stack.empty() &&
            thread.nativeAllocations.stack.empty())
            return;
        const Tables& tables = thread.tables.stacks.frame.empty() ? part.shared : thread.tables;
        const auto [frameTable, isNew] = frameTableOf_.try_emplace(&tables, frameTables_.size());
        if (isNew)
            frameTables_.emplace_back(tables, part.shared);
        const std::size_t process = processes_.try_emplace({&part, thread.processId}, processes_.size()).first->second;
        lanes_.push_back({&part, &thread, &tables, frameTable->second, process});
    }

    std::size_t metricOf(Metric metric) {
        const std::size_t index = profile_.metricNamed(metric.name).value_or(profile_.metrics.size());
        if (index == profile_.metrics.size())
            profile_.addMetric(std::move(metric));
        return index;
    }

    Weighing weighingOf(const SampleTable& samples, int decimals) {
        if (samples.weightType == "tracing-ms")
            return {metricOf({"time", "ns"}), kNanosecondsInMillisecond};
        if (samples.weightType == "bytes")
            return {metricOf({"bytes", "bytes"})};
        return {metricOf({"samples", "samples", decimals}), std::pow(10, decimals)};
    }

    std::optional<Weighing> cpuWeighingOf(const Lane& lane) {
        const std::vector<double>& deltas = lane.thread->samples.cpuDelta.cells;
        const std::string& unit = lane.part->cpuUnit;
        if (unit.empty() || std::ranges::none_of(deltas, [](double delta) { return delta > 0; }))
            return std::nullopt;
        const std::optional<int> exponent = nanosecondExponentOf(unit);
        return Weighing{metricOf({exponent ? "cpu" : "cycles", exponent ? "ns" : "cycles", 0, Metric::Kind::Unstated,
                                  Metric::Method::Sampled}),
                        std::pow(10, exponent.value_or(0))};
    }

    void addMetrics() {
        const auto hasFractions = [](const Lane& lane) {
            const SampleTable& samples = lane.thread->samples;
            return samples.weightType != "tracing-ms" &&
                   std::ranges::any_of(samples.weight.cells, [](double weight) { return weight > std::floor(weight); });
        };
        const int decimals = std::ranges::any_of(lanes_, hasFractions) ? 3 : 0;
        for (Lane& lane : lanes_)
            if (const SampleTable& samples = lane.thread->samples; !samples.stack.empty())
                lane.series.push_back({&samples, weighingOf(samples, decimals), cpuWeighingOf(lane)});
        for (Lane& lane : lanes_)
            for (const auto& [table, name] : {std::pair{&lane.thread->scriptAllocations, "allocated by scripts"},
                                              {&lane.thread->nativeAllocations, "allocated"}})
                if (!table->stack.empty())
                    lane.series.push_back({table,
                                           {metricOf({name, "bytes", 0, Metric::Kind::Bytes, Metric::Method::Sampled})},
                                           {},
                                           true});
        if (profile_.metrics.empty())
            profile_.addMetric({"samples", "samples"});
    }

    void addDump(const Lane& lane) {
        const Part& first = parts_.front();
        Dump& dump = profile_.dumps.emplace_back();
        dump.program = lane.thread->processName.empty() ? lane.part->product : lane.thread->processName;
        dump.title = trimmed(dump.program + " " + lane.thread->processId);
        dump.process.id = idOf(lane.thread->processId);
        if (profile_.dumps.size() > 1)
            return;
        addFreeFact(dump.facts, "Product", first.product);
        addFreeFact(dump.facts, "System", first.system);
        if (first.interval > 0 && first.interval < 1e9)
            addFreeFact(dump.facts, "Interval", formatMean(first.interval * kNanosecondsInMillisecond, {"time", "ns"}));
    }

    /// Turns the stacks of one lane into calls, each only once.
    struct Walk {
        SectionBuilder builder;
        IdMap<std::size_t, SectionBuilder::Call> calls{{kNoRow, {}}};
        std::vector<std::size_t> unknown;
    };

    /// `kNoRow` for an outermost call. A caller always comes first, so a damaged table cannot make a loop.
    std::size_t callerOf(const Tables& tables, std::size_t stack) {
        const std::size_t offset = tables.stacks.prefixOffset.index(stack);
        const std::size_t caller = offset == kNoRow ? tables.stacks.prefix.index(stack)
                                   : offset == 0    ? kNoRow
                                                    : stack - offset;
        if (caller < stack)
            return caller;
        const bool isOutermost = offset == kNoRow ? caller == kNoRow : offset == 0;
        missing_ += !isOutermost;
        return kNoRow;
    }

    SectionBuilder::Call callOf(const Lane& lane, std::size_t stack, Walk& walk) {
        if (stack == kNoRow)
            return walk.builder.child({}, noStack_);
        auto known = walk.calls.find(stack);
        for (; known == walk.calls.end(); known = walk.calls.find(stack)) {
            walk.unknown.push_back(stack);
            stack = callerOf(*lane.tables, stack);
        }
        SectionBuilder::Call call = known->second;
        for (; !walk.unknown.empty(); walk.unknown.pop_back()) {
            const auto calls = named_[lane.frameTable][lane.tables->stacks.frame.index(walk.unknown.back())];
            for (const auto [function, site] : calls)
                call = walk.builder.child(call, function, site);
            if (calls.empty()) {
                ++missing_;
                call = walk.builder.child(call, unknown_);
            }
            walk.calls.emplace(walk.unknown.back(), call);
        }
        limits::checkDepth(walk.builder.tree().rows().depth[call.node]);
        return call;
    }

    void fill(Section& section, const Lane& lane) {
        Walk walk{SectionBuilder({.metrics = profile_.metrics.size()})};
        // Each process of a raw profile has its own clock.
        const double start = lane.part->start - parts_.front().start;
        for (const auto& [table, weight, cpu, skipsFrees] : lane.series) {
            const bool hasTimes =
                lane.part->timeUnit != "bytes" && (!table->time.empty() || !table->timeDeltas.empty());
            double time = 0;
            for (std::size_t row = 0; row < table->stack.size(); ++row) {
                stopIfCancelled(row);
                time = table->time.at(row).value_or(time + table->timeDeltas.at(row).value_or(0));
                const double cost = table->weight.at(row).value_or(1);
                if (skipsFrees && cost < 0)
                    continue;
                walk.builder.addSample(callOf(lane, table->stack.index(row), walk),
                                       {hasTimes ? roundedCost((start + time) * kNanosecondsInMillisecond) : kUnknown});
                walk.builder.addCost(weight.metric, roundedCost(cost * weight.factor));
                if (cpu)
                    walk.builder.addCost(cpu->metric, roundedCost(table->cpuDelta.at(row).value_or(0) * cpu->factor));
            }
        }
        walk.builder.finish(section);
    }

    const Reading& reading_;
    Profile& profile_;
    std::deque<Part> parts_;
    std::vector<Lane> lanes_;
    std::map<std::pair<const Part*, std::string_view>, std::size_t> processes_;
    std::map<const Tables*, std::size_t> frameTableOf_;
    std::vector<FrameTable> frameTables_;
    std::vector<NamedFrames> named_;
    const FunctionId noStack_ = profile_.functions.intern({}, kNoStackName);
    const FunctionId unknown_ = profile_.functions.intern({}, kUnknownName);
    std::atomic<Count> missing_ = 0;
};

bool recognises(std::string_view head) {
    return hasJsonPath(head, {"meta/preprocessedProfileVersion", "meta/stackwalk", "meta/markerSchema",
                              "libs/[]/breakpadId", "shared/stringArray", "shared/stackTable", "shared/frameTable",
                              "threads/[]/frameTable/length", "threads/[]/frameTable/data", "threads/[]/samples/stack",
                              "threads/[]/samples/schema", "threads/[]/markers/schema", "counters/[]/samples/count"});
}

} // namespace

extern const Format kFirefoxFormat{"firefox", "Firefox Profiler JSON", recognises,
                                   [](const Reading& reading) { FirefoxReader(reading).read(); }};

} // namespace capview
