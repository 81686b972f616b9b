#include "model/io/gzip.h"
#include "model/writers/exported_names.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

#include <protozero/pbf_writer.hpp>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace capview {
namespace {

using Message = protozero::pbf_writer;

enum Field { SampleType = 1, Sample, Mapping, Location, Function, String, Comment = 13, DefaultType };
constexpr protozero::pbf_tag_type kLine = 4;

/// Whole stacks of a very deep tree would be gigabytes that unpack like a bomb. So runs of its outer calls share a
/// location, as inlined calls do. A location has one module, so then none is given.
bool isTooDeep(const Slice& slice) {
    constexpr std::uint64_t kMostFrames = 30'000'000, kMostMeanDepth = 500;
    return framesIn(slice.tree()) > std::max(kMostFrames, kMostMeanDepth * slice.tree().size());
}

constexpr const char* kDepthNote = "the stacks are very deep, so outer calls show as inlined, and modules are left out";

/// A message is its fields one after another, so they are written as they are made.
class PprofWriter {
public:
    PprofWriter(Output& out, const Slice& slice)
        : out_(out), slice_(slice), names_(slice.names()),
          // pprof's views know a function by its name alone.
          exported_(slice, [this](FunctionId function) { return std::string(names_.name(function)); }),
          metrics_(knownMetrics(slice)), locations_(names_.size()), isDeep_(isTooDeep(slice)) {}

    void write() {
        text("");
        for (const std::size_t index : metrics_) {
            const Metric& metric = slice_.profile().metrics[index];
            numbers(SampleType,
                    {text(metric.name), text(metric.isTime() ? "nanoseconds" : std::string_view(metric.unit))});
        }
        number(DefaultType, text(slice_.metric().name));
        if (slice_.isTreeEstimated())
            number(Comment, text(kEstimateNote));
        if (isDeep_)
            number(Comment, text(kDepthNote));
        writeSamples(slice_.tree());
        // Each metric has an estimate of its own, in which the others cost nothing.
        for (const std::size_t metric : metrics_)
            if (slice_.isTreeEstimated() && metric != slice_.metricIndex())
                writeSamples(Slice(slice_.sharedProfile(), slice_.scope(), metric).tree());
        // Readers take the first mapping for the program.
        mapping(slice_.nameOf(kRoot));
        for (std::uint64_t id = 0; const FunctionId function : locations_.met())
            writeFunction(++id, function);
        for (const std::string_view string : strings_)
            emitField([&](Message& profile) { profile.add_string(String, string.data(), string.size()); });
    }

private:
    template <typename Fill>
    void emitField(Fill fill) {
        bytes_.clear();
        Message profile(bytes_);
        fill(profile);
        out_ << bytes_;
    }
    void number(Field field, std::uint64_t value) {
        emitField([&](Message& profile) { profile.add_uint64(field, value); });
    }
    /// A message whose fields are numbers, tagged from 1.
    void numbers(Field field, std::initializer_list<std::uint64_t> values) {
        emitField([&](Message& profile) {
            Message message(profile, field);
            for (protozero::pbf_tag_type tag = 0; const std::uint64_t value : values)
                message.add_uint64(++tag, value);
        });
    }

    std::uint64_t text(std::string_view string) {
        const auto [found, isNew] = indexes_.try_emplace(string, strings_.size());
        if (isNew)
            strings_.push_back(string);
        return found->second;
    }

    std::uint64_t mapping(std::string_view module) {
        const auto [found, isNew] = mappings_.try_emplace(module, mappings_.size() + 1);
        // The last field says that functions are named, which keeps readers from looking for the file.
        if (isNew)
            numbers(Mapping, {found->second, 0, 0, 0, text(module), 0, 1});
        return found->second;
    }

    /// Returns its location, whose id is past those of all functions.
    std::uint64_t writeRun(std::span<const FunctionId> calls) {
        const std::uint64_t id = names_.size() + ++runs_;
        emitField([&](Message& profile) {
            Message location(profile, Location);
            location.add_uint64(1, id);
            for (const auto& call : std::views::reverse(calls))
                Message(location, kLine).add_uint64(1, locations_.of(call) + 1);
        });
        return id;
    }

    void writeSamples(const CallTree& tree) {
        std::vector<std::vector<Cost>> weights(metrics_.size());
        std::ranges::transform(metrics_, weights.begin(), [&](std::size_t metric) {
            return wholeNumbers(stackWeights(tree, metric), slice_.profile().metrics[metric].decimals);
        });
        std::vector<Cost> values(metrics_.size());
        const std::size_t depth = std::ranges::max(tree.depth);
        const std::size_t runLength = 1 + (isDeep_ ? static_cast<std::size_t>(std::sqrt(depth)) : depth);
        std::vector<std::uint64_t> ids, runs;
        forEachStack(tree, [&](NodeId node, std::span<const FunctionId> stack) {
            runs.resize(std::min(runs.size(), (stack.size() - 1) / runLength));
            std::ranges::transform(weights, values.begin(),
                                   [&](const std::vector<Cost>& column) { return column[node]; });
            if (std::ranges::all_of(values, [](Cost value) { return value == 0; }))
                return;
            while ((runs.size() + 1) * runLength < stack.size())
                runs.push_back(writeRun(stack.subspan(runs.size() * runLength, runLength)));
            stack = stack.subspan(runs.size() * runLength);
            ids.resize(stack.size());
            std::ranges::transform(stack, ids.rbegin(),
                                   [&](FunctionId function) { return locations_.of(function) + 1; });
            ids.insert(ids.end(), runs.rbegin(), runs.rend());
            emitField([&](Message& profile) {
                Message sample(profile, Sample);
                sample.add_packed_uint64(1, ids.begin(), ids.end());
                sample.add_packed_int64(2, values.begin(), values.end());
            });
        });
    }

    void writeFunction(std::uint64_t id, FunctionId function) {
        const std::uint64_t module = names_.module(function).empty() || isDeep_ ? 0 : mapping(names_.module(function));
        // pprof cuts all brackets out of a name that is the same as its linker name.
        const std::string_view name = exported_.of(function), linkerName = names_.linkerName(function);
        numbers(Function, {id, text(name), text(linkerName == name ? "" : linkerName), text(names_.file(function)),
                           names_.position(function).line});
        emitField([&](Message& profile) {
            Message location(profile, Location);
            location.add_uint64(1, id);
            location.add_uint64(2, module);
            Message(location, kLine).add_uint64(1, id);
        });
    }

    Output& out_;
    const Slice& slice_;
    const FunctionTable& names_;
    ExportedNames exported_;
    std::vector<std::size_t> metrics_;
    Numbering locations_;
    bool isDeep_;
    std::uint64_t runs_ = 0;
    std::string bytes_;
    std::vector<std::string_view> strings_;
    tsl::robin_map<std::string_view, std::uint64_t> indexes_, mappings_;
};

void write(Output& out, const Slice& slice) {
    writeGzipped(out, [&](Output& plain) { PprofWriter(plain, slice).write(); });
}

} // namespace

extern const Writer kPprofWriter{
    .title = "pprof", .extension = ".pb.gz", .write = write, .holdsFractions = false, .noteOn = [](const Slice& slice) {
        return isTooDeep(slice) ? kDepthNote : nullptr;
    }};

} // namespace capview
