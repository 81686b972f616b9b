// What Python's cProfile, profile and pstats save: a dictionary from (file, line, name) to
// (primitive calls, calls, self seconds, total seconds, callers).

#include "model/base/counts.h"
#include "model/base/limits.h"
#include "model/formats/format.h"
#include "model/formats/pstats/marshal.h"
#include "model/io/scan.h"
#include "model/io/whole_input.h"
#include "model/profile/graph_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace capview {
namespace {

using pstats::Marshal;
using Value = Marshal::Value;
using Kind = Value::Kind;

constexpr std::uint64_t kMostBytes = 2ULL << 30;

Cost nanosecondsOf(const Value& seconds) {
    return roundedCost(Marshal::number(seconds) * 1e9);
}

Count countOf(const Value& count) {
    return std::max<Count>(roundedCost(Marshal::number(count)), 0);
}

/// Writers disagree about which of the two counts comes first.
std::pair<Count, Count> primitiveAndAllCalls(std::span<const Value> figures) {
    return std::minmax({countOf(figures[0]), countOf(figures[1])});
}

class PstatsReader {
public:
    PstatsReader(std::string_view bytes, Profile& profile) : bytes_(bytes), marshal_(bytes), profile_(profile) {}

    void read() {
        std::size_t start = 0;
        try {
            for (Value key = marshal_.next(); key.kind != Kind::End; key = marshal_.next()) {
                addEntry(key, marshal_.next());
                marshal_.forget();
                start = marshal_.position();
                stopIfCancelled(++entries_);
            }
            if (marshal_.position() < bytes_.size())
                profile_.notices.addDamage("byte " + std::to_string(marshal_.position()) +
                                           ": what follows the end of the profile is left out");
        } catch (const Marshal::Flaw&) {
            profile_.notices.addDamage("byte " + std::to_string(start) +
                                       ": reading stopped, because the file is cut off or damaged");
        }
        finish();
    }

private:
    struct Arc {
        GraphRow caller = 0, callee = 0;
        Count calls = 0;
        Cost cost = 0;
    };
    static constexpr GraphRow kNoRow = ~GraphRow{0};

    std::span<const Value> tuple(const Value& value, std::size_t size) const {
        if (value.size != size)
            throw Marshal::Flaw();
        return marshal_.items(value, Kind::Tuple);
    }

    /// Most files refer back to a function's key, which saves looking up its name.
    GraphRow rowOf(const Value& key) {
        const std::span<const Value> parts = tuple(key, 3);
        if (!key.isKept)
            return lookUp(parts);
        const std::size_t index = key.start / parts.size();
        rowOfKey_.resize(std::max(rowOfKey_.size(), index + 1), kNoRow);
        if (rowOfKey_[index] == kNoRow)
            rowOfKey_[index] = lookUp(parts);
        return rowOfKey_[index];
    }

    GraphRow lookUp(std::span<const Value> parts) {
        const std::string_view file = marshal_.text(parts[0]), name = marshal_.text(parts[2]);
        FunctionTable& functions = profile_.functions;
        if (file == "~" || file.empty())
            return builder_.row(functions.intern("built-in", name.empty() ? kUnknownName : name));
        const auto [module, isNew] = modules_.try_emplace(file);
        if (isNew)
            module.value() = functions.addModule(file);
        const FunctionId function = functions.intern(module->second, name.empty() ? kUnknownName : name, file,
                                                     {static_cast<std::uint32_t>(countOf(parts[1]))});
        functions.mark(function, Trait::Script);
        return builder_.row(function);
    }

    void addEntry(const Value& key, const Value& value) {
        if (key.size == 1 && marshal_.text(tuple(key, 1)[0]) == "__sampled__") {
            isSampled_ = true;
            return;
        }
        const std::span<const Value> figures = tuple(value, 5), callers = marshal_.items(figures[4], Kind::Dictionary);
        const auto [primitive, calls] = primitiveAndAllCalls(figures);
        const Cost self = nanosecondsOf(figures[2]), total = nanosecondsOf(figures[3]);
        const GraphRow row = rowOf(key);
        builder_.addCalls(row, calls);
        builder_.addSelf(row, 0, self);
        builder_.addTotal(row, 0, difference(total, self));
        if (primitive != calls)
            profile_.details[builder_.rows().function[row]].facts = {
                {"Primitive calls", formatCount(primitive)}, {"Recursive calls", formatCount(calls - primitive)}};
        for (std::size_t index = 0; index < callers.size(); index += 2)
            arcs_.push_back(weighed({rowOf(callers[index]), row}, callers[index + 1], total, calls));
    }

    /// The module `profile` gives only the number of calls from each caller.
    Arc weighed(Arc arc, const Value& figures, Cost calleeTotal, Count calleeCalls) {
        if (figures.kind == Kind::Number) {
            isSharedByCalls_ = true;
            const Count calls = arc.calls = countOf(figures);
            const double share =
                static_cast<double>(calls) / static_cast<double>(std::max({calleeCalls, calls, Count{1}}));
            arc.cost = roundedCost(static_cast<double>(calleeTotal) * share);
        } else {
            arc.calls = primitiveAndAllCalls(tuple(figures, 4)).second;
            arc.cost = nanosecondsOf(tuple(figures, 4)[3]);
        }
        return arc;
    }

    /// The file lists them by callee, and the builder is much quicker if they come by caller.
    void addArcs() {
        std::vector<std::uint32_t> places(builder_.rows().size() + 1);
        for (const Arc& arc : arcs_)
            ++places[arc.caller + 1];
        std::partial_sum(places.begin(), places.end(), places.begin());
        std::vector<Arc> sorted(arcs_.size());
        for (const Arc& arc : std::exchange(arcs_, {}))
            sorted[places[arc.caller]++] = arc;
        for (const Arc& arc : sorted) {
            const ArcId id = builder_.arc(arc.caller, arc.callee);
            builder_.addArcCalls(id, arc.calls);
            addTo(builder_.rows().arcs.costs[0][id], arc.cost);
        }
    }

    void finish() {
        using enum GraphBuilder::Totals;
        addArcs();
        profile_.metrics = {{.name = "time", .unit = "ns"}};
        CallGraph& graph = profile_.addSection({}, {}).graph =
            builder_.finish(isSharedByCalls_ ? Estimated : RecursionOnce);
        profile_.shape = graph.arcs.size() > 0 ? Shape::Graph : Shape::Flat;
        profile_.metrics[0].kind = Metric::Kind::Elapsed;
        // The builder lowers an outermost total that passes the sum of self times, which Python's often does by a
        // little.
        if (!isSharedByCalls_)
            graph.accuracy = TotalsAccuracy::Measured;
        if (!isSampled_)
            return;
        // Python's sampler writes its numbers of samples as calls.
        profile_.metrics[0].method = Metric::Method::Sampled;
        profile_.details.clear();
        graph.calls.clear();
        std::ranges::fill(graph.arcs.calls, kUnknown);
    }

    std::string_view bytes_;
    Marshal marshal_;
    Profile& profile_;
    GraphBuilder builder_{{.calls = true}};
    tsl::robin_map<std::string_view, std::string_view> modules_; ///< By file.
    std::vector<GraphRow> rowOfKey_;
    std::vector<Arc> arcs_;
    std::size_t entries_ = 0;
    bool isSharedByCalls_ = false, isSampled_ = false;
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
