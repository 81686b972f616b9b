#include "model/io/quoting.h"
#include "model/text/units.h"
#include "model/writers/distinct_names.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

namespace capview {
namespace {

void writeSamples(Output& out, const Slice& thread, const std::vector<Cost>& weights, Numbering& frames) {
    out << R"("samples": [)";
    std::string_view separator = "\n[";
    forEachStack(thread.tree(), [&](NodeId node, std::span<const FunctionId> stack) {
        if (weights[node] == 0)
            return;
        out << std::exchange(separator, ",\n[");
        for (const FunctionId& function : stack)
            out << std::to_string(frames.of(function)) << (&function == &stack.back() ? "]" : ",");
    });
    out << "],\n\"weights\": [";
    separator = "";
    for (const Cost weight : weights)
        if (weight != 0)
            out << std::exchange(separator, ",") << formatExact(weight, thread.metric().decimals);
}

/// Each call path opens and closes once.
void writeEvents(Output& out, const Slice& thread, const std::vector<Cost>& weights, Numbering& frames) {
    const CallTree& tree = thread.tree();
    out << R"("events": [)";
    std::string_view separator = "\n";
    Cost now = 0;
    const auto writeEvent = [&](std::string_view type, NodeId node) {
        out << std::exchange(separator, ",\n") << R"({"type":")" << type << R"(","frame":)"
            << std::to_string(frames.of(tree.function[node])) << R"(,"at":)"
            << formatExact(now, thread.metric().decimals) << "}";
    };
    for (NodeId node = 1; node < tree.size(); ++node) {
        writeEvent("O", node);
        addTo(now, weights[node]);
        for (NodeId open = node; open != kRoot && tree.end[open] == node + 1; open = tree.parent[open])
            writeEvent("C", open);
    }
    if (weights[kRoot] != 0) {
        writeEvent("O", kRoot);
        addTo(now, weights[kRoot]);
        writeEvent("C", kRoot);
    }
}

void writeThread(Output& out, const Slice& thread, Numbering& frames) {
    const Metric& metric = thread.metric();
    const std::vector<Cost> weights = stackWeights(thread.tree(), thread.metricIndex());
    refuseNegative(weights, "speedscope");
    // Events look like calls, which they are not, so they are only for trees whose stacks would be far longer.
    constexpr std::uint64_t kMostMeanDepth = 250;
    const bool isDeep = framesIn(thread.tree()) > kMostMeanDepth * thread.tree().size();
    out << R"({"type": ")" << (isDeep ? "evented" : "sampled") << R"(", "name": )"
        << jsonString(thread.scope().name + (thread.isTreeEstimated() ? " (estimated)" : "")) << R"(, "unit": ")"
        << (metric.isTime()          ? "nanoseconds"
            : metric.unit == "bytes" ? "bytes"
                                     : "none")
        << R"(", "startValue": 0, "endValue": )" << formatExact(thread.costs().total[kRoot], metric.decimals) << ",\n";
    (isDeep ? writeEvents : writeSamples)(out, thread, weights, frames);
    out << "]}";
}

/// The members of a frame after its name.
std::string placeOf(const FunctionTable& names, FunctionId function) {
    const std::string_view file = names.file(function).empty() ? names.module(function) : names.file(function);
    if (file.empty())
        return {};
    const auto [line, column] = names.position(function);
    return R"(, "file": )" + jsonString(file) + (line == 0 ? "" : R"(, "line": )" + std::to_string(line)) +
           (column == 0 ? "" : R"(, "col": )" + std::to_string(column));
}

void write(Output& out, const Slice& slice) {
    const FunctionTable& names = slice.names();
    Numbering frames(names.size());
    out << R"({"$schema": "https://www.speedscope.app/file-format-schema.json", "exporter": ")" << kExporter
        << R"(", "name": )" << jsonString(slice.scope().name) << ",\n\"profiles\": [";
    std::string_view separator = "\n";
    forEachThread(slice,
                  [&](const Slice& thread) { writeThread(out << std::exchange(separator, ",\n"), thread, frames); });
    out << "],\n\"shared\": {\"frames\": [";
    separator = "\n";
    const DistinctNames distinct(
        slice, [&](FunctionId function) { return placeOf(names, function) + printable(names.name(function)); });
    for (const FunctionId function : frames.met())
        out << std::exchange(separator, ",\n") << R"({"name": )" << jsonString(distinct.of(function))
            << placeOf(names, function) << "}";
    out << "]}}\n";
}

} // namespace

extern const Writer kSpeedscopeWriter{.title = "speedscope", .extension = ".speedscope.json", .write = write};

} // namespace capview
