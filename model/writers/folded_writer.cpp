#include "model/io/scan.h"
#include "model/text/units.h"
#include "model/writers/exported_names.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

namespace capview {
namespace {

std::string frameOf(std::string_view name) {
    std::string frame = replacing(trimmed(name), ";", ':');
    // Readers take a line that starts so for a comment or a quoted cell, and a last number for a second count.
    if (frame.empty() || frame.starts_with('#') || frame.starts_with('"'))
        frame.insert(frame.begin(), '_');
    if (const std::size_t blank = frame.rfind(' ');
        blank != std::string::npos && parseDecimal(std::string_view(frame).substr(blank + 1)))
        frame[blank] = '_';
    return frame;
}

void write(Output& out, const Slice& slice) {
    const Metric& metric = slice.metric();
    const int dropped = metric.isTime() ? metric.decimals : 0;
    const std::vector<Cost> weights = wholeNumbers(stackWeights(slice.tree(), slice.metricIndex()), dropped);
    if (slice.isTreeEstimated())
        out << "# Note: " << kEstimateNote << ".\n";
    const ExportedNames names(slice, [&](FunctionId function) { return frameOf(slice.names().name(function)); });
    std::vector<std::string> frames(slice.names().size());
    bool isEmpty = true;
    forEachStack(slice.tree(), [&](NodeId node, std::span<const FunctionId> stack) {
        if (weights[node] == 0)
            return;
        for (const FunctionId& function : stack) {
            if (frames[function].empty())
                frames[function] = frameOf(names.of(function));
            out << frames[function] << (&function == &stack.back() ? " " : ";");
        }
        out << formatExact(weights[node], metric.decimals - dropped) << "\n";
        isEmpty = false;
    });
    // A file without a line would be no profile at all.
    if (isEmpty)
        out << kNoStackName << " 0\n";
}

} // namespace

extern const Writer kFoldedWriter{
    .title = "Folded stacks", .extension = ".folded", .write = write, .putsTimeFirst = true};

} // namespace capview
