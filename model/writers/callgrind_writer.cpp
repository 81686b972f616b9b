#include "model/io/quoting.h"
#include "model/profile/graph_builder.h"
#include "model/profile/outermost_calls.h"
#include "model/writers/exported_names.h"
#include "model/writers/stacks.h"
#include "model/writers/writers.h"

#include <algorithm>
#include <numeric>

namespace capview {
namespace {

/// The tree as a graph in whole numbers. As Valgrind does, it tells a function's outermost calls from those inside
/// them, which get an id `names.size()` greater, so that no reader counts recursion twice.
CallGraph graphOfTree(const Slice& slice) {
    const CallTree& tree = slice.tree();
    const FunctionTable& names = slice.names();
    GraphBuilder builder({.metrics = tree.costs.size()});
    std::vector<GraphRow> rows(tree.size(), builder.row(kProgramFunction));
    std::vector<ArcId> arcs(tree.size());
    std::vector<OutermostCalls> outermost(names.size());
    for (NodeId node = 1; node < tree.size(); ++node) {
        const FunctionId function = tree.function[node];
        const bool isInner = !outermost[function].admit(tree, node);
        rows[node] = builder.row(isInner ? function + names.size() : function);
        arcs[node] = builder.arc(rows[tree.parent[node]], rows[node]);
        builder.addArcCalls(arcs[node], tree.shownCalls(node));
    }
    for (std::size_t metric = 0; metric < tree.costs.size(); ++metric) {
        const std::vector<Cost> self =
            wholeNumbers(stackWeights(tree, metric), slice.profile().metrics[metric].decimals);
        std::vector<Cost> total = self;
        for (NodeId node = tree.size() - 1; node > kRoot; --node) {
            addTo(total[tree.parent[node]], total[node]);
            addTo(builder.rows().arcs.costs[metric][arcs[node]], total[node]);
        }
        for (NodeId node = kRoot; node < tree.size(); ++node)
            builder.addSelf(rows[node], metric, self[node]);
    }
    return std::move(builder.rows());
}

CallGraph inWholeNumbers(CallGraph graph, const std::vector<Metric>& metrics) {
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
        graph.costs[metric].self = wholeNumbers(graph.costs[metric].self, metrics[metric].decimals);
        for (ArcId arc = 0; arc < graph.arcs.size(); ++arc)
            graph.arcs.costs[metric][arc] = shifted(graph.arcs.costs[metric][arc], -metrics[metric].decimals);
    }
    return graph;
}

class CallgrindWriter {
public:
    CallgrindWriter(Output& out, const Slice& slice)
        : out_(out), slice_(slice), names_(slice.names()),
          exported_(slice,
                    [this](FunctionId function) {
                        return printable(names_.module(function)) + "\n" + printable(names_.file(function)) + "\n" +
                               printable(names_.name(function));
                    }),
          graph_(slice.graph() ? inWholeNumbers(*slice.graph(), slice.profile().metrics) : graphOfTree(slice)),
          metrics_{slice.metricIndex()}, isNamed_(graph_.size()) {
        refuseNegative(graph_.costs[slice.metricIndex()].self, "callgrind");
        for (const std::size_t metric : knownMetrics(slice))
            if (metric != slice.metricIndex() && !hasNegative(graph_.costs[metric].self))
                metrics_.push_back(metric);
    }

    void write() {
        writeHeader();
        std::vector<ArcId> arcs(graph_.arcs.size());
        std::iota(arcs.begin(), arcs.end(), 0);
        std::ranges::stable_sort(arcs, {}, [&](ArcId arc) { return graph_.arcs.caller[arc]; });
        auto next = arcs.begin();
        for (GraphRow row = 0; row < graph_.size(); ++row) {
            out_ << "\n";
            writeFunction(row, "ob=", "fl=", "fn=");
            writeCosts("0", [&](std::size_t metric) { return graph_.costs[metric].self[row]; });
            for (; next != arcs.end() && graph_.arcs.caller[*next] == row; ++next) {
                writeFunction(graph_.arcs.callee[*next], "cob=", "cfi=", "cfn=");
                // Readers take a call that was made no times for no call.
                out_ << "calls=" << std::to_string(std::max<Count>(graph_.arcs.calls[*next], 1)) << " 0\n";
                writeCosts("0", [&](std::size_t metric) { return graph_.arcs.costs[metric][*next]; });
            }
        }
    }

private:
    using Places = tsl::robin_map<std::string_view, std::size_t>;

    void writeHeader() {
        out_ << "# callgrind format\nversion: 1\ncreator: " << kExporter << "\ncmd: " << printable(slice_.nameOf(kRoot))
             << "\n";
        if (std::ranges::count(graph_.arcs.calls, kUnknown) > 0)
            out_ << "desc: Calls: not counted\n";
        if (slice_.isListEstimated())
            out_ << "desc: Note: " << kEstimateNote << "\n";
        if (!slice_.totalsCaveat().empty())
            out_ << "desc: Note: " << slice_.totalsCaveat() << "\n";
        out_ << "positions: line\nevents:";
        for (const std::size_t index : metrics_) {
            const Metric& metric = slice_.profile().metrics[index];
            out_ << " " << replacing(metric.name.empty() ? "cost" : metric.name, " ()", '_');
            if (metric.unit != metric.name && !metric.unit.empty())
                out_ << "_(" << replacing(metric.unit, " ()", '_') << ")";
        }
        out_ << "\n";
        writeCosts("summary:", [&](std::size_t metric) {
            return std::reduce(graph_.costs[metric].self.begin(), graph_.costs[metric].self.end());
        });
    }

    template <typename CostOf>
    void writeCosts(std::string_view start, CostOf costOf) {
        out_ << start;
        for (const std::size_t metric : metrics_)
            out_ << " " << std::to_string(std::max<Cost>(costOf(metric), 0));
        out_ << "\n";
    }

    /// A name is given with its number the first time, and by the number alone after that.
    void writePlace(std::string_view key, std::string_view name, Places& places) {
        const auto [found, isNew] = places.try_emplace(name.empty() ? kUnknownName : name, places.size() + 1);
        out_ << key << "(" << std::to_string(found->second) << (isNew ? ") " + printable(found->first) : ")") << "\n";
    }

    void writeFunction(GraphRow row, std::string_view moduleKey, std::string_view fileKey, std::string_view key) {
        const FunctionId function = graph_.function[row] % names_.size();
        writePlace(moduleKey, names_.module(function), modules_);
        writePlace(fileKey, names_.file(function), files_);
        out_ << key << "(" << std::to_string(row + 1) << ")";
        if (!isNamed_[row])
            out_ << " " << printable(exported_.of(function)) << (function == graph_.function[row] ? "" : "'2");
        isNamed_[row] = true;
        out_ << "\n";
    }

    Output& out_;
    const Slice& slice_;
    const FunctionTable& names_;
    ExportedNames exported_;
    CallGraph graph_;
    std::vector<std::size_t> metrics_; ///< The slice's own first.
    std::vector<bool> isNamed_;
    Places modules_, files_;
};

} // namespace

extern const Writer kCallgrindWriter{
    .title = "Callgrind",
    .extension = ".callgrind",
    .write = [](Output& out, const Slice& slice) { CallgrindWriter(out, slice).write(); },
    .putsTimeFirst = true,
    .holdsGraphs = true,
    .holdsFractions = false};

} // namespace capview
