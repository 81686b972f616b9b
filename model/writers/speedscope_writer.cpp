#include "model/io/quoting.h"
#include "model/text/units.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

namespace capview {
namespace {

/// As samples: open and close events would make up calls that never happened.
void writeThread(Output& out, const Slice& thread, Numbering& frames) {
    const Metric& metric = thread.metric();
    const std::vector<Cost> weights = stackWeights(thread.tree(), thread.metricIndex());
    refuseNegative(weights, "speedscope");
    out << R"({"type": "sampled", "name": )"
        << jsonString(thread.scope().name + (thread.isTreeEstimated() ? " (estimated)" : "")) << R"(, "unit": ")"
        << (metric.isTime()          ? "nanoseconds"
            : metric.unit == "bytes" ? "bytes"
                                     : "none")
        << R"(", "startValue": 0, "endValue": )" << formatExact(thread.costs().total[kRoot], metric.decimals)
        << ",\n\"samples\": [";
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
            out << std::exchange(separator, ",") << formatExact(weight, metric.decimals);
    out << "]}";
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
    for (const FunctionId function : frames.met()) {
        out << std::exchange(separator, ",\n") << R"({"name": )" << jsonString(names.name(function));
        if (const std::string_view file = names.file(function).empty() ? names.module(function) : names.file(function);
            !file.empty())
            out << R"(, "file": )" << jsonString(file);
        out << "}";
    }
    out << "]}}\n";
}

} // namespace

extern const Writer kSpeedscopeWriter{.title = "speedscope", .extension = ".speedscope.json", .write = write};

} // namespace capview
