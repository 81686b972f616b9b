// What Python's cProfile, profile and pstats save.

#include "model/base/counts.h"
#include "model/base/parallel.h"
#include "model/base/prefetch.h"
#include "model/formats/format.h"
#include "model/formats/pstats/entries.h"
#include "model/io/scan.h"
#include "model/io/whole_input.h"
#include "model/profile/cycle_balance.h"
#include "model/profile/graph_builder.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <utility>

namespace capview {
namespace {

using pstats::Entries;
using Arc = Entries::Arc;

constexpr std::uint64_t kMostBytes = 2ULL << 30;

class PstatsReader {
public:
    PstatsReader(std::string_view bytes, Profile& profile) : entries_(bytes), profile_(profile) {}

    void read() {
        Entries::Batch batch;
        entries_.read(batch, true);
        while (!entries_.hasEnded()) {
            stopIfCancelled();
            Entries::Batch next;
            std::atomic<bool> isAwaited = false;
            auto reading = inBackground([&] { entries_.read(next, isAwaited); });
            add(std::move(batch));
            isAwaited = true;
            reading.get();
            batch = std::move(next);
        }
        add(std::move(batch));
        if (!entries_.damage().empty())
            profile_.notices.addDamage(entries_.damage());
        finish();
    }

private:
    /// A few at a time, so that their places in the table are fetched together.
    void addKeys(std::span<const Entries::Key> keys) {
        struct Named {
            std::string_view module, name, file;
            Position position;
            FunctionTable::Key key;
        };
        FunctionTable& functions = profile_.functions;
        std::array<Named, 16> few{};
        for (std::size_t count = 0; !keys.empty(); keys = keys.subspan(count)) {
            count = std::min(few.size(), keys.size());
            for (std::size_t index = 0; index < count; ++index) {
                const auto& [file, written, line] = keys[index];
                const std::string_view name = written.empty() ? kUnknownName : written;
                const bool isBuiltIn = file == "~" || file == "<built-in>" || file.empty();
                Named& named = few[index] =
                    isBuiltIn ? Named{"built-in", name} : Named{moduleOf(file), name, file, {line}};
                functions.expect(named.key = FunctionTable::keyOf(named.module, name, named.file, named.position));
            }
            for (const auto& [module, name, file, position, key] : std::span(few).first(count)) {
                const FunctionId function = functions.intern(key, module, name, file, position);
                if (!file.empty())
                    functions.mark(function, Trait::Script);
                rowOfKey_.push_back(builder_.row(function));
            }
        }
    }

    std::string_view moduleOf(std::string_view file) {
        const auto [module, isNew] = modules_.try_emplace(file);
        if (isNew)
            module.value() = profile_.functions.addModule(file);
        return module->second;
    }

    void add(Entries::Batch batch) {
        addKeys(batch.keys);
        for (const auto& [key, primitive, calls, self, total] : batch.entries) {
            const GraphRow row = rowOfKey_[key];
            builder_.addCalls(row, calls);
            builder_.addSelf(row, 0, self);
            builder_.addTotal(row, 0, difference(total, self));
            if (primitive != calls)
                profile_.details[builder_.rows().function[row]].facts = {
                    {"Primitive calls", formatCount(primitive)}, {"Recursive calls", formatCount(calls - primitive)}};
        }
        arcs_.push_back(std::move(batch.arcs));
    }

    /// The file lists them by callee, and the builder is much quicker if they come by caller.
    void addArcs() {
        std::vector<std::uint32_t> places(builder_.rows().size() + 1);
        for (const Arc& arc : std::views::join(arcs_))
            ++places[rowOfKey_[arc.caller] + 1];
        std::partial_sum(places.begin(), places.end(), places.begin());
        std::vector<const Arc*> order(places.back());
        for (const Arc& arc : std::views::join(arcs_))
            order[places[rowOfKey_[arc.caller]]++] = &arc;
        CallGraph::Arcs& arcs = builder_.rows().arcs;
        [&](auto&... columns) { (columns.reserve(order.size()), ...); }(arcs.caller, arcs.callee, arcs.calls,
                                                                        arcs.costs[0]);
        constexpr std::size_t kAhead = 16;
        for (std::size_t index = 0; index < order.size(); ++index) {
            prefetch(order[std::min(index + kAhead, order.size() - 1)]);
            const Arc& arc = *order[index];
            const ArcId id = builder_.arc(rowOfKey_[arc.caller], rowOfKey_[arc.callee]);
            builder_.addArcCalls(id, arc.calls);
            addTo(arcs.costs[0][id], arc.cost);
        }
        arcs_.clear();
    }

    /// No function takes longer than its own code and its calls of others.
    void boundTotalsByArcs() {
        CallGraph& graph = builder_.rows();
        std::vector<Cost> most = graph.costs[0].self;
        for (ArcId arc = 0; arc < graph.arcs.size(); ++arc)
            if (graph.arcs.caller[arc] != graph.arcs.callee[arc])
                addTo(most[graph.arcs.caller[arc]], graph.arcs.costs[0][arc]);
        for (GraphRow row = 0; row < graph.size(); ++row)
            graph.costs[0].total[row] = std::min(graph.costs[0].total[row], most[row]);
    }

    /// Scales the arcs, by caller and by callee in turn, until they agree with the totals at both of their ends.
    void fitArcsToTotals() {
        CallGraph& graph = builder_.rows();
        const CostColumns& costs = graph.costs[0];
        CallGraph::Arcs& arcs = graph.arcs;
        std::vector<double> fitted(arcs.costs[0].begin(), arcs.costs[0].end());
        const auto fit = [&](const std::vector<GraphRow>& ends, const auto& wantedOf) {
            std::vector<double> sums(graph.size());
            for (ArcId arc = 0; arc < arcs.size(); ++arc)
                sums[ends[arc]] += arcs.caller[arc] != arcs.callee[arc] ? fitted[arc] : 0;
            for (ArcId arc = 0; arc < arcs.size(); ++arc)
                if (const double wanted = wantedOf(ends[arc]), sum = sums[ends[arc]];
                    wanted > 0 && sum > 0 && arcs.caller[arc] != arcs.callee[arc])
                    fitted[arc] *= wanted / sum;
        };
        for (std::size_t sweeps = sweepsOver(arcs.size()); sweeps > 0; --sweeps) {
            fit(arcs.caller,
                [&](GraphRow row) { return static_cast<double>(difference(costs.total[row], costs.self[row])); });
            fit(arcs.callee, [&](GraphRow row) { return static_cast<double>(costs.total[row]); });
        }
        std::ranges::transform(fitted, arcs.costs[0].begin(), roundedCost);
        profile_.notices.add("the times of callers and callees are estimates, since the module profile does not keep "
                             "them. cProfile does");
    }

    void finish() {
        using enum GraphBuilder::Totals;
        addArcs();
        if (entries_.isOfPyinstrument())
            boundTotalsByArcs();
        if (entries_.isSharedByCalls())
            fitArcsToTotals();
        profile_.metrics = {{.name = "time", .unit = "ns", .kind = Metric::Kind::Elapsed}};
        CallGraph& graph = profile_.addSection({}, {}).graph =
            builder_.finish(entries_.isOfPyinstrument() ? Measured : Final);
        // With `subcalls=False` there are totals, but no arcs.
        const bool hasCalls = graph.arcs.size() > 0 || graph.costs[0].total != graph.costs[0].self;
        profile_.shape = hasCalls ? Shape::Graph : Shape::Flat;
        if (!entries_.isSampled())
            return;
        profile_.metrics[0].method = Metric::Method::Sampled;
        profile_.details.clear();
        graph.calls.clear();
        std::ranges::fill(graph.arcs.calls, kUnknown);
    }

    Entries entries_;
    Profile& profile_;
    GraphBuilder builder_{{.calls = true}};
    tsl::robin_map<std::string_view, std::string_view> modules_; ///< By file.
    std::vector<GraphRow> rowOfKey_;
    std::vector<std::vector<Arc>> arcs_;
};

/// A dictionary that is empty, or whose first key is three values, of which the first is text.
bool recognises(std::string_view head) {
    using namespace std::string_view_literals;
    if (!skipPrefix(head, "{") && !skipPrefix(head, "\xfb"))
        return false;
    for (const std::string_view three : {")\3"sv, "\xa9\3"sv, "(\3\0\0\0"sv, "\xa8\3\0\0\0"sv})
        if (skipPrefix(head, three))
            return !head.empty() && "zZaAstu"sv.find(static_cast<char>(head[0] & 0x7f)) != std::string_view::npos;
    return head == "0";
}

void read(const Reading& reading) {
    const QByteArray bytes = wholeInput(reading.input, reading.source.path, kMostBytes, "GiB in a pstats file");
    PstatsReader({bytes.constData(), static_cast<std::size_t>(bytes.size())}, reading.profile).read();
}

} // namespace

extern const Format kPstatsFormat{"pstats", "Python's pstats", recognises, read};

} // namespace capview
