#include "model/io/quoting.h"
#include "model/query/query.h"
#include "model/text/units.h"
#include "model/writers/exported_names.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

namespace capview {
namespace {

/// A cost under a call path.
struct Piece {
    NodeId node;
    Cost weight;
};

/// A thread's self costs in order of time, and then those that have none. A recording's samples only approximate its
/// figures, so each path's exact cost is shared among its samples.
std::vector<Piece> piecesOf(const Slice& thread, const Section* timed) {
    std::vector<Cost> left = stackWeights(thread.tree(), thread.metricIndex());
    refuseNegative(left, "speedscope");
    std::vector<Piece> pieces;
    if (timed) {
        const Section& section = *timed;
        const std::vector<NodeId> places = thread.placesFrom(0);
        std::vector<Cost> sampled(left.size());
        Sieve(thread.profile(), thread.filter()).forEachSample(section.samples, [&](std::size_t row) {
            const Piece piece{places[section.samples.stack[row].node(section.sitePaths)],
                              section.samples.weights[thread.metricIndex()][row]};
            if (piece.node != kNoNode && piece.weight > 0)
                addTo(sampled[pieces.emplace_back(piece).node], piece.weight);
        });
        for (auto& [node, weight] : pieces) {
            const Cost own = weight, rest = std::exchange(sampled[node], sampled[node] - own);
            if (rest != left[node])
                weight = own == rest ? left[node]
                                     : std::min(left[node], roundedCost(static_cast<double>(own) / rest * left[node]));
            left[node] -= weight;
        }
    }
    for (NodeId node = kRoot; node < left.size(); ++node)
        pieces.push_back({node, left[node]});
    std::erase_if(pieces, [](const Piece& piece) { return piece.weight == 0; });
    return pieces;
}

void writeSamples(Output& out, const Slice& thread, std::span<const Piece> pieces, Numbering& frames) {
    const CallTree& tree = thread.tree();
    out << R"("samples": [)";
    std::string_view separator = "\n[";
    for (const Piece& piece : pieces) {
        out << std::exchange(separator, ",\n[");
        for (const NodeId step : tree.pathTo(piece.node))
            if (step != kRoot || piece.node == kRoot)
                out << std::to_string(frames.of(tree.function[step])) << (step == piece.node ? "]" : ",");
    }
    out << "],\n\"weights\": [";
    separator = "";
    for (const Piece& piece : pieces)
        out << std::exchange(separator, ",") << formatExact(piece.weight, thread.metric().decimals);
}

/// Writes the events that lead from one call path to the next.
class EventWriter {
public:
    EventWriter(Output& out, const Slice& thread, Numbering& frames) : out_(out), thread_(thread), frames_(frames) {
        out_ << R"("events": [)";
    }

    /// `kRoot` is the program's own cost, which gets a frame, and `kNoNode` is none.
    void moveTo(NodeId node, Cost at) {
        const CallTree& tree = thread_.tree();
        const auto callerOf = [&](NodeId call) { return tree.parent[call] == kRoot ? kNoNode : tree.parent[call]; };
        while (open_ != kNoNode && (open_ == kRoot || !tree.contains(open_, node)))
            write("C", std::exchange(open_, callerOf(open_)), at);
        for (NodeId step = node; step != open_; step = callerOf(step))
            entered_.push_back(step);
        for (; !entered_.empty(); entered_.pop_back())
            write("O", open_ = entered_.back(), at);
    }

private:
    void write(std::string_view type, NodeId node, Cost at) {
        out_ << std::exchange(separator_, ",\n") << R"({"type":")" << type << R"(","frame":)"
             << std::to_string(frames_.of(thread_.tree().function[node])) << R"(,"at":)"
             << formatExact(at, thread_.metric().decimals) << "}";
    }

    Output& out_;
    const Slice& thread_;
    Numbering& frames_;
    std::string_view separator_ = "\n";
    NodeId open_ = kNoNode;
    std::vector<NodeId> entered_;
};

void writePieces(EventWriter events, std::span<const Piece> pieces) {
    Cost now = 0;
    for (const Piece& piece : pieces) {
        events.moveTo(piece.node, now);
        addTo(now, piece.weight);
    }
    events.moveTo(kNoNode, now);
}

/// Each call when it ran, counted from `origin`.
void writeCalls(EventWriter events, const Slice& thread, const Section& section, const Sieve& sieve, Time origin) {
    const std::vector<NodeId> places = thread.placesFrom(0);
    std::vector<std::span<const Span>> levels;
    levels.reserve(section.spans.byDepth.size());
    for (const std::vector<Span>& level : section.spans.byDepth)
        levels.push_back(sieve.spansOf(level));
    for (std::vector<Span> open; !open.empty() || !levels[0].empty();) {
        std::span<const Span>* next = open.size() < levels.size() ? &levels[open.size()] : nullptr;
        const auto isInside = [&](const Span& span) {
            return open.empty() || (span.end <= open.back().end && section.tree.parent[span.node] == open.back().node);
        };
        if (next && !next->empty() && !open.empty() && next->front().start < open.back().start) {
            *next = next->subspan(1);
        } else if (next && !next->empty() && isInside(next->front())) {
            events.moveTo(places[next->front().node], sieve.clipped(open.emplace_back(next->front())).start - origin);
            *next = next->subspan(1);
        } else {
            const Time end = sieve.clipped(open.back()).end;
            open.pop_back();
            events.moveTo(open.empty() ? kNoNode : places[open.back().node], end - origin);
        }
    }
}

void writeThread(Output& out, const Slice& thread, std::optional<TimeRange> extent, Numbering& frames) {
    const Metric& metric = thread.metric();
    const auto writeHead = [&](std::string_view type, Cost start, Cost end) {
        out << R"({"type": ")" << type << R"(", "name": )"
            << jsonString(thread.scope().name + (thread.isTreeEstimated() ? " (estimated)" : "")) << R"(, "unit": ")"
            << (metric.isTime()          ? "nanoseconds"
                : metric.unit == "bytes" ? "bytes"
                                         : "none")
            << R"(", "startValue": )" << formatExact(start, metric.decimals) << R"(, "endValue": )"
            << formatExact(end, metric.decimals) << ",\n";
    };
    const Section* section = extent ? &thread.profile().sections[thread.scope().sections[0]] : nullptr;
    if (section && !section->spans.byDepth.empty() && section->spans.metric == thread.metricIndex()) {
        const Sieve sieve(thread.profile(), thread.filter());
        const Span shown = sieve.clipped({extent->start, extent->end});
        writeHead("evented", shown.start - extent->start, shown.end - extent->start);
        writeCalls({out, thread, frames}, thread, *section, sieve, extent->start);
    } else {
        // Events look like calls, which these are not, so they are only for trees whose stacks would be far longer.
        constexpr std::uint64_t kMostMeanDepth = 250;
        const bool isDeep = framesIn(thread.tree()) > kMostMeanDepth * thread.tree().size();
        const std::vector<Piece> pieces = piecesOf(thread, section);
        writeHead(isDeep ? "evented" : "sampled", 0, thread.costs().total[kRoot]);
        isDeep ? writePieces({out, thread, frames}, pieces) : writeSamples(out, thread, pieces, frames);
    }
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
    const std::optional<TimeRange> extent = extentOf(slice.profile());
    const auto add = [&](const Slice& thread) {
        writeThread(out << std::exchange(separator, ",\n"), thread, extent, frames);
    };
    if (extent)
        std::ranges::for_each(slice.scope().sections, [&](std::size_t section) {
            add(*replayed(slice, sectionScope(slice.profile(), section)));
        });
    else
        forEachThread(slice, add);
    out << "],\n\"shared\": {\"frames\": [";
    separator = "\n";
    const ExportedNames exported(
        slice, [&](FunctionId function) { return placeOf(names, function) + printable(names.name(function)); });
    for (const FunctionId function : frames.met())
        out << std::exchange(separator, ",\n") << R"({"name": )" << jsonString(exported.of(function))
            << placeOf(names, function) << "}";
    out << "]}}\n";
}

} // namespace

extern const Writer kSpeedscopeWriter{.title = "speedscope", .extension = ".speedscope.json", .write = write};

} // namespace capview
