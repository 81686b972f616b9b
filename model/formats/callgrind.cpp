// Valgrind's callgrind and cachegrind files, and those of the many tools that write the same format.

#include "model/formats/callgrind_costs.h"
#include "model/formats/callgrind_header.h"
#include "model/formats/callgrind_names.h"
#include "model/formats/format.h"
#include "model/io/line_reader.h"
#include "model/profile/graph_builder.h"
#include "model/units.h"

namespace capview {
namespace {

using namespace callgrind;

bool recognises(std::string_view head) {
    constexpr std::uint64_t kLongestHeader = 500;
    bool hasEvents = false, hasMore = false;
    LineReader lines(head);
    for (std::string_view line; !(hasEvents && hasMore) && lines.number() < kLongestHeader && lines.next(line);) {
        line = trimmed(line);
        if (line == "# callgrind format")
            return true;
        const std::string_view key = keyOf(line);
        hasEvents = hasEvents || key == "events";
        hasMore = hasMore || line.starts_with("fn=") || line.starts_with("fl=") || key == "creator" || key == "cmd" ||
                  key == "positions" || key == "summary" || key == "totals";
    }
    return hasEvents && hasMore;
}

class Reader {
public:
    explicit Reader(const Reading& reading)
        : profile_(reading.profile), lines_(reading.input), names_(profile_.functions), object_(names_.nowhere()),
          functionFile_(object_), file_(object_) {}

    void read() {
        for (std::string_view line; lines_.next(line);) {
            line = trimmedLeft(line);
            if (line.empty())
                continue;
            if (isCostLine(line))
                readCosts(line);
            else if (!line.starts_with('#') && !readSpecification(line) && !readHeader(line))
                complain("skipped, because it is not a line of the callgrind format");
        }
        if (profile_.metrics.empty())
            throw Error("it has no \"events:\" line to say what its costs measure");
        endPart();
        addSections();
    }

private:
    struct Part {
        Header header;
        CallGraph graph;
    };

    void complain(std::string_view cause) { profile_.notices.add(lines_.number(), cause); }

    GraphBuilder& builder() {
        if (!builder_)
            builder_.emplace(Columns{.metrics = profile_.metrics.size()});
        return *builder_;
    }

    void enter(std::string_view name) {
        // A writer that never says `fl=` names the function's file with `fi=`.
        file_ = hasFunctionFiles_ ? functionFile_ : file_;
        function_ = names_.function(name, object_, file_);
        names_.noteDefined(function_.id);
        row_ = builder().row(function_.id);
        calleeObject_ = calleeFile_ = nullptr;
    }

    void readCosts(std::string_view line) {
        const std::optional<ArcId> arc = std::exchange(pendingArc_, std::nullopt);
        const std::optional<std::size_t> count = parseCosts(line, header_.positions, costs_);
        if (!count || costs_.empty())
            return complain(count ? "skipped, because no \"events:\" line precedes it"
                                  : "skipped, because a cost is not a whole number of 64 bits");
        if (function_.id == kNoFunction)
            enter(kUnknownName);
        // The outermost call's costs include those of the nested ones, so it alone makes up the function's total.
        const bool callsItself = arc && callee_.id == function_.id;
        const bool countsInTotal = !function_.isNested && (!callsItself || callee_.isNested);
        if (callsItself && function_.isNested)
            return;
        for (std::size_t column = 0; column < *count; ++column) {
            const auto [metric, factor] = header_.events[column];
            const Cost cost = multiplied(costs_[column], factor);
            if (arc)
                builder_->addArcCost(*arc, metric, cost);
            else
                builder_->addSelf(row_, metric, cost);
            if (countsInTotal == callsItself)
                builder_->addTotal(row_, metric, countsInTotal ? cost : -cost);
        }
    }

    void readCall(std::string_view text) {
        if (function_.id == kNoFunction)
            enter(kUnknownName);
        if (callee_.id == kNoFunction) {
            complain("a call has no callee");
            callee_ = names_.function(kUnknownName, object_, file_);
            calleeIsNew_ = true;
        }
        if (std::exchange(calleeIsNew_, false))
            callee_ = names_.moved(callee_, calleeObject(), calleeFile());
        if (calleeFile_)
            names_.notePlaced(callee_.id);
        calleeObject_ = calleeFile_ = nullptr;
        pendingArc_ = builder_->arc(row_, builder_->row(callee_.id));
        const Count calls = takeCost(text = trimmedLeft(text));
        if (calls < 0)
            complain("the number of calls cannot be read");
        builder_->addArcCalls(*pendingArc_, calls < 0 || !header_.countsCalls ? kUnknown : calls);
    }

    Names::Place calleeObject() const { return calleeObject_ ? calleeObject_ : object_; }
    Names::Place calleeFile() const { return calleeFile_ ? calleeFile_ : file_; }

    bool readSpecification(std::string_view line) {
        dropPendingArc();
        if (skipPrefix(line, "calls=") || skipPrefix(line, "rcalls=")) {
            readCall(line);
        } else if (skipPrefix(line, "cfn=")) {
            callee_ = names_.function(line, calleeObject(), calleeFile());
            calleeIsNew_ = true;
        } else if (skipPrefix(line, "cfi=") || skipPrefix(line, "cfl=")) {
            calleeFile_ = names_.file(line);
        } else if (skipPrefix(line, "fi=") || skipPrefix(line, "fe=")) {
            file_ = names_.file(line);
        } else if (skipPrefix(line, "fn=")) {
            enter(line);
        } else if (skipPrefix(line, "fl=")) {
            file_ = functionFile_ = names_.file(line);
            hasFunctionFiles_ = true;
        } else if (skipPrefix(line, "cob=")) {
            calleeObject_ = names_.object(line);
        } else if (skipPrefix(line, "ob=")) {
            object_ = names_.object(line);
        } else if (skipPrefix(line, "jfi=")) { // A jump costs nothing, but may be the first to number a name.
            names_.file(line);
        } else if (skipPrefix(line, "jfn=")) {
            names_.function(line, object_, file_);
        } else {
            return line.starts_with("jump=") || line.starts_with("jcnd=");
        }
        if (names_.takeUndefined())
            complain("a function has no name, or a number that no earlier line gives a name");
        return true;
    }

    void dropPendingArc() {
        if (std::exchange(pendingArc_, std::nullopt))
            complain("the call before has no line of costs");
    }

    bool readHeader(std::string_view line) {
        // Xdebug puts this between the runs that it appends to one file.
        if (line.starts_with("==== NEW PROFILING FILE"))
            return true;
        const std::string_view key = keyOf(line);
        if (key.empty())
            return false;
        const std::string_view value = trimmed(line.substr(key.size() + 1));
        if (key == "totals" || key == "summary") {
            // Callgrind's own summary comes first, and may include costs that belong to no function.
            isClosed_ = isClosed_ || builder_;
            if (key == "totals")
                checkTotals(value);
            return true;
        }
        if (builder_ && (key == "version" || key == "pid" || key == "part" || key == "thread" || key == "events" ||
                         (isClosed_ && key != "event")))
            endPart();
        header_.read(key, value, profile_.metrics);
        costs_.resize(header_.events.size());
        return true;
    }

    void checkTotals(std::string_view text) {
        if (!builder_ || !header_.creator.starts_with("callgrind") || parseCosts(text, 0, costs_).value_or(0) == 0)
            return;
        Cost sum = 0;
        for (const Cost self : builder_->rows().costs[header_.events.front().metric].self)
            addTo(sum, self);
        if (sum != multiplied(costs_.front(), header_.events.front().factor))
            complain("the file gives a total of " + formatCount(costs_.front()) + ", but its costs add up to " +
                     formatCount(sum));
    }

    void endPart() {
        dropPendingArc();
        const bool isValgrind = header_.creator.starts_with("callgrind");
        if (builder_ && !isClosed_ && (isValgrind || header_.creator.starts_with("xdebug")))
            complain("the profile is cut off: the line with its totals is missing");
        if (builder_ || parts_.empty()) {
            if (names_.correctGuessedPlaces(builder().rows().function)) {
                const CallGraph uncorrected = std::move(builder_->rows());
                builder_.reset();
                builder().absorb(uncorrected);
            }
            // A sampling profiler has no counts to give, and writes zero for all of them.
            std::vector<Count>& calls = builder_->rows().arcs.calls;
            if (!isValgrind && std::ranges::all_of(calls, [](Count count) { return count == 0; }))
                std::ranges::fill(calls, kUnknown);
            builder_->countCallsFromArcs();
            using enum GraphBuilder::Totals;
            parts_.push_back({header_, builder_->finish(isValgrind ? RecursionOnce : Measured)});
        }
        builder_.reset();
        header_.facts.clear();
        function_ = callee_ = {};
        isClosed_ = false;
    }

    void addSections() {
        profile_.shape = Shape::Flat;
        for (std::size_t index = 0; index < parts_.size(); ++index) {
            auto& [header, graph] = parts_[index];
            if (index == 0 || header.process != parts_[index - 1].header.process ||
                header.command != parts_[index - 1].header.command)
                profile_.dumps.push_back({.program = header.program()});
            Dump& dump = profile_.dumps.back();
            const std::string label = parts_.size() > 1 || !header.thread.empty() ? header.label(index + 1) : "";
            for (auto& [name, value] : header.facts) {
                const bool isOfPart = parts_.size() > 1 && (name == "Timerange" || name == "Trigger");
                dump.facts.emplace_back(isOfPart ? std::string(label).append(": ").append(name) : name, value);
            }
            if (graph.arcs.size() > 0)
                profile_.shape = Shape::Graph;
            const std::string name = dump.program.empty() || label.empty() ? label : dump.program + " " + label;
            profile_.addSection(name, label).graph = std::move(graph);
        }
    }

    Profile& profile_;
    LineReader lines_;
    Names names_;
    Header header_;
    std::vector<Part> parts_;
    std::optional<GraphBuilder> builder_;
    std::vector<Cost> costs_;

    Names::Place object_, functionFile_, file_, calleeObject_ = nullptr, calleeFile_ = nullptr;
    Names::Function function_, callee_;
    GraphRow row_ = 0;
    std::optional<ArcId> pendingArc_;
    bool hasFunctionFiles_ = false, calleeIsNew_ = false, isClosed_ = false;
};

} // namespace

extern const Format kCallgrindFormat{"callgrind", "callgrind and cachegrind", recognises,
                                     [](const Reading& reading) { Reader(reading).read(); }};

} // namespace capview
