// The Firefox Profiler's JSON, raw as Gecko writes it, or processed as the profiler and samply do.

#include "model/base/counts.h"
#include "model/base/parallel.h"
#include "model/formats/facts.h"
#include "model/formats/firefox/stack_calls.h"
#include "model/io/json_reader.h"
#include "model/profile/section_builder.h"
#include "model/text/units.h"

#include <algorithm>
#include <atomic>

namespace capview {
namespace {

using namespace firefox;

constexpr double kNanosecondsInMillisecond = 1e6;
constexpr int kNewestRawVersion = 36, kNewestProcessedVersion = 78;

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

    bool counts(std::size_t row) const { return !skipsFrees || table->weight.at(row).value_or(1) >= 0; }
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
        noticeLeftOut();
    }

private:
    void noticeLeftOut() {
        double markers = 0, counters = 0;
        for (const Part& part : parts_) {
            counters += static_cast<double>(part.counters);
            for (const Thread& thread : part.threads)
                markers += std::max(thread.markers, thread.markerRows);
        }
        std::string list;
        for (const auto& [count, name] : {std::pair{markers, "markers"}, {counters, "counters"}})
            if (count >= 1 && count < 0x1p53)
                list +=
                    (list.empty() ? "" : " and ") + std::string(name) + " (" + formatCount(roundedCost(count)) + ")";
        if (!list.empty())
            profile_.notices.add("its " + list + " are left out");
    }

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
            frameTables_.emplace_back(tables, part);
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

    /// Vernier puts numbers of objects where the format has bytes.
    static Metric allocationMetric(const Part& part, const char* name) {
        if (part.product == "Ruby/Vernier")
            return {.name = "allocations",
                    .unit = "objects",
                    .kind = Metric::Kind::Events,
                    .method = Metric::Method::Sampled,
                    .memory = Metric::Memory::Allocated};
        return {.name = name,
                .unit = "bytes",
                .kind = Metric::Kind::Bytes,
                .method = Metric::Method::Sampled,
                .meaning = "Bytes of only those allocations that were sampled"};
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
                    lane.series.push_back({table, {metricOf(allocationMetric(*lane.part, name))}, {}, true});
        if (profile_.metrics.empty())
            profile_.addMetric({"samples", "samples"});
    }

    void addDump(const Lane& lane) {
        const Part& first = parts_.front();
        Dump& dump = profile_.dumps.emplace_back();
        dump.program = lane.thread->processName.empty() ? lane.part->product : lane.thread->processName;
        dump.title = trimmed(dump.program + " " + lane.thread->processId);
        dump.process.id = idOf(lane.thread->processId);
        if (processes_.size() > 1)
            dump.run = "firefox " + QByteArray::number(first.start, 'f', 0).toStdString();
        if (profile_.dumps.size() > 1)
            return;
        addFreeFact(dump.facts, "Product", first.product);
        addFreeFact(dump.facts, "System", first.system);
        if (first.interval > 0 && first.interval < 1e9)
            addFreeFact(dump.facts, "Interval", formatMean(first.interval * kNanosecondsInMillisecond, {"time", "ns"}));
    }

    void fill(Section& section, const Lane& lane) {
        SectionBuilder builder({.metrics = profile_.metrics.size()});
        StackCalls calls(*lane.tables, named_[lane.frameTable], unknown_);
        for (const Series& series : lane.series)
            for (std::size_t row = 0; row < series.table->stack.size(); ++row)
                if (series.counts(row))
                    calls.want(series.table->stack.index(row));
        missing_ += calls.addTo(builder);
        for (const Series& series : lane.series)
            addSamples(*lane.part, series, calls, builder);
        builder.finish(section);
    }

    void addSamples(const Part& part, const Series& series, const StackCalls& calls, SectionBuilder& builder) const {
        const SampleTable& table = *series.table;
        // Each process of a raw profile has its own clock.
        const double start = part.start - parts_.front().start;
        // A writer that knows no times fills the column with zeros.
        const bool hasTimes =
            part.timeUnit != "bytes" &&
            (!table.timeDeltas.empty() || std::ranges::any_of(table.time.cells, [](double time) { return time != 0; }));
        double time = 0;
        for (std::size_t row = 0; row < table.stack.size(); ++row) {
            stopIfCancelled(row);
            // Samples land all over a large tree, so their memory is asked for early.
            constexpr std::size_t kAhead = 8;
            __builtin_prefetch(&calls[table.stack.index(row + 2 * kAhead)]);
            if (const NodeId node = calls[table.stack.index(row + kAhead)].node; node != kNoNode)
                for (const CostColumns& costs : builder.tree().rows().costs)
                    __builtin_prefetch(&costs.self[node]);
            time = table.time.at(row).value_or(time + table.timeDeltas.at(row).value_or(0));
            if (!series.counts(row))
                continue;
            const SectionBuilder::Call call = calls[table.stack.index(row)];
            builder.addSample(
                call.node != kNoNode ? call : builder.child({}, table.stack.index(row) == kNoRow ? noStack_ : unknown_),
                {hasTimes ? roundedCost((start + time) * kNanosecondsInMillisecond) : kUnknown});
            builder.addCost(series.weight.metric, roundedCost(table.weight.at(row).value_or(1) * series.weight.factor));
            if (const std::optional<Weighing>& cpu = series.cpu)
                builder.addCost(cpu->metric, roundedCost(table.cpuDelta.at(row).value_or(0) * cpu->factor));
        }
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
