// Valgrind's callgrind and cachegrind files, and those of the many tools that write the same format.

#include "model/base/limits.h"
#include "model/formats/callgrind/callgrind_batch.h"
#include "model/formats/callgrind/callgrind_header.h"
#include "model/formats/callgrind/callgrind_names.h"
#include "model/formats/format.h"
#include "model/io/line_batches.h"
#include "model/io/scan.h"
#include "model/profile/graph_builder.h"
#include "model/text/units.h"

namespace capview {
namespace {

using namespace callgrind;

constexpr Name kUnnamed{.text = kUnknownName};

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
    explicit Reader(Profile& profile) : profile_(profile), names_(profile.functions) {}

    void read(Input& input) {
        LineReader lines(input);
        readInBatches<Batch>(
            lines, [this](Batch& batch) { batch.positions = positions_; }, [this](Batch& batch) { readBatch(batch); });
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

    void complain(std::string_view cause) { profile_.notices.addDamage(lineNumber_, cause); }

    void readBatch(Batch& batch) {
        if (std::exchange(batch.positions, positions_) != positions_)
            batch.parse();
        const std::uint64_t linesBefore = lineNumber_;
        const std::span<const Line> lines = batch.lines();
        for (std::size_t index = 0; index < lines.size(); ++index) {
            constexpr std::size_t kLinesAhead = 16;
            if (index + kLinesAhead < lines.size())
                names_.expect(lines[index + kLinesAhead].name, object_, file_);
            const Line& line = lines[index];
            lineNumber_ = linesBefore + line.number;
            if (line.kind == Line::Kind::Costs)
                readCosts(line, batch.figuresOf(line));
            else
                readOther(line, batch.figuresOf(line));
        }
        lineNumber_ = linesBefore + batch.lineCount();
        positions_ = batch.positionsAtEnd();
    }

    void startBody() {
        if (!std::exchange(isInBody_, true))
            builder_ = builder_.successor({.metrics = profile_.metrics.size()});
    }

    void enter(const Name& name) {
        startBody();
        // A writer that never says `fl=` names the function's file with `fi=`.
        file_ = functionFile_.value_or(file_);
        function_ = names_.function(name, object_, file_);
        names_.noteDefined(function_.id);
        // A file may number all its names first, under whichever source file came last, so those get no row yet.
        const bool isNumbering = name.number != Name::kNoNumber && !name.text.empty();
        row_ = isNumbering ? std::nullopt : std::optional(builder_.row(function_.id));
        calleeObject_ = calleeFile_ = std::nullopt;
    }

    GraphRow currentRow() {
        if (function_.id == kNoFunction)
            enter(kUnnamed);
        if (!row_)
            row_ = builder_.row(function_.id);
        return *row_;
    }

    void readCosts(const Line& line, std::span<const Cost> costs) {
        const std::optional<ArcId> arc = std::exchange(pendingArc_, std::nullopt);
        if (header_.events.empty())
            return complain("skipped, because no \"events:\" line precedes it");
        // Columns that have no event are passed over, as Xdebug once wrote some.
        if (line.endsInDamage && costs.size() < header_.events.size())
            return complain("skipped, because a cost is not a whole number of 64 bits");
        if (line.hasNegativeCost && !header_.expectsNegativeCosts() && !std::exchange(hasToldOfNegatives_, true))
            complain("a cost with a minus sign is read as negative: only positions can be relative");
        const GraphRow row = currentRow();
        // The outermost call's costs include those of the nested ones, so it alone makes up the function's total.
        const bool callsItself = arc && callee_.id == function_.id;
        const bool countsInTotal = !function_.isNested && (!callsItself || callee_.isNested);
        if (callsItself && function_.isNested)
            return;
        for (std::size_t column = 0; column < std::min(costs.size(), header_.events.size()); ++column) {
            const auto [metric, factor] = header_.events[column];
            const Cost cost = multiplied(costs[column], factor);
            if (arc)
                builder_.addArcCost(*arc, metric, cost);
            else
                builder_.addSelf(row, metric, cost);
            if (countsInTotal == callsItself)
                builder_.addTotal(row, metric, countsInTotal ? cost : -cost);
        }
    }

    void readCall(Count calls) {
        const GraphRow row = currentRow();
        if (callee_.id == kNoFunction) {
            complain("a call has no callee");
            callee_ = names_.function(kUnnamed, object_, file_);
            calleeIsNew_ = true;
        }
        if (std::exchange(calleeIsNew_, false))
            callee_ = names_.moved(callee_, calleeObject(), calleeFile());
        if (calleeFile_)
            names_.notePlaced(callee_.id);
        calleeObject_ = calleeFile_ = std::nullopt;
        pendingArc_ = builder_.arc(row, builder_.row(callee_.id));
        if (calls < 0)
            complain("the number of calls cannot be read");
        builder_.addArcCalls(*pendingArc_, calls < 0 || !header_.countsCalls() ? kUnknown : calls);
    }

    Names::Place calleeObject() const { return calleeObject_.value_or(object_); }
    Names::Place calleeFile() const { return calleeFile_.value_or(file_); }

    void readOther(const Line& line, std::span<const Cost> figures) {
        dropPendingArc();
        switch (line.kind) {
            using enum Line::Kind;
        case Call:
            readCall(figures.front());
            break;
        case Object:
            object_ = names_.object(line.name);
            break;
        case File:
            file_ = names_.file(line.name);
            functionFile_ = file_;
            break;
        case InlinedFile:
            file_ = names_.file(line.name);
            break;
        case Function:
            enter(line.name);
            break;
        case CalleeObject:
            calleeObject_ = names_.object(line.name);
            break;
        case CalleeFile:
            calleeFile_ = names_.file(line.name);
            break;
        case Callee:
            callee_ = names_.function(line.name, calleeObject(), calleeFile());
            calleeIsNew_ = true;
            break;
        case JumpFile: // A jump costs nothing, but may be the first to number a name.
            names_.file(line.name);
            break;
        case JumpFunction:
            names_.function(line.name, object_, file_);
            break;
        case Other:
            readHeader(line.name.text);
            break;
        default:
            break;
        }
        if (names_.takeUndefined())
            complain("a function has no name, or a number that no earlier line gives a name");
    }

    void dropPendingArc() {
        if (std::exchange(pendingArc_, std::nullopt))
            complain("the call before has no line of costs");
    }

    void readHeader(std::string_view line) {
        // Xdebug puts this between the runs that it appends to one file.
        if (line.starts_with("==== NEW PROFILING FILE"))
            return;
        const std::string_view key = keyOf(line);
        if (key.empty())
            return complain("skipped, because it is not a line of the callgrind format");
        const std::string_view value = trimmed(line.substr(key.size() + 1));
        if (key == "totals" || key == "summary") {
            // Callgrind's own summary comes first, and may include costs that belong to no function.
            isClosed_ = isClosed_ || isInBody_;
            if (key == "totals")
                checkTotals(value);
            return;
        }
        if (isInBody_ && (key == "version" || key == "pid" || key == "part" || key == "thread" || key == "events" ||
                          (isClosed_ && key != "event")))
            endPart();
        header_.read(key, value, profile_);
    }

    void checkTotals(std::string_view text) {
        const Cost given = parseCost(takeWord(text));
        if (!isInBody_ || !header_.isValgrinds() || header_.events.empty() || given == kUnknown)
            return;
        Cost sum = 0;
        for (const Cost self : builder_.rows().costs[header_.events.front().metric].self)
            addTo(sum, self);
        if (sum != multiplied(given, header_.events.front().factor))
            complain("the file gives a total of " + formatCount(given) + ", but its costs add up to " +
                     formatCount(sum));
    }

    void endPart() {
        dropPendingArc();
        if (isInBody_ && !isClosed_ && (header_.isValgrinds() || header_.creator.starts_with("xdebug")))
            complain("the profile is cut off: the line with its totals is missing");
        if (isInBody_ || parts_.empty()) {
            limits::checkSections(parts_.size() + 1);
            startBody();
            parts_.push_back({header_, finishGraph()});
        }
        header_.facts.clear();
        function_ = callee_ = {};
        isInBody_ = isClosed_ = false;
    }

    /// stackprof gives no cost for code without lines, such as `sleep`. It is what went in and did not come out.
    void inferSelfCosts(std::size_t metric) {
        const CallGraph& graph = builder_.rows();
        std::vector<Cost> kept(graph.function.size());
        for (std::size_t arc = 0; arc < graph.arcs.size(); ++arc) {
            addTo(kept[graph.arcs.callee[arc]], graph.arcs.costs[metric][arc]);
            addTo(kept[graph.arcs.caller[arc]], -graph.arcs.costs[metric][arc]);
        }
        for (GraphRow row = 0; row < kept.size(); ++row)
            if (kept[row] > 0 && graph.costs[metric].self[row] == 0)
                builder_.addSelf(row, metric, kept[row]);
    }

    CallGraph finishGraph() {
        if (names_.correctGuessedPlaces(builder_.rows().function)) {
            const CallGraph uncorrected = std::move(builder_.rows());
            builder_ = GraphBuilder({.metrics = uncorrected.costs.size()});
            builder_.absorb(uncorrected);
        }
        if (header_.isStackprofs() && !header_.events.empty())
            inferSelfCosts(header_.events.front().metric);
        // A sampling profiler has no counts to give, and writes zero for all of them.
        std::vector<Count>& calls = builder_.rows().arcs.calls;
        if (!header_.isValgrinds() && std::ranges::all_of(calls, [](Count count) { return count == 0; }))
            std::ranges::fill(calls, kUnknown);
        builder_.countCallsFromArcs();
        using enum GraphBuilder::Totals;
        return builder_.finish(header_.isValgrinds() ? RecursionOnce : Measured);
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
    Names names_;
    Header header_;
    std::vector<Part> parts_;
    GraphBuilder builder_;
    std::uint64_t lineNumber_ = 0;
    std::size_t positions_ = 1;

    Names::Place object_ = Names::kNowhere, file_ = Names::kNowhere;
    std::optional<Names::Place> functionFile_, calleeObject_, calleeFile_;
    Names::Function function_, callee_;
    std::optional<GraphRow> row_;
    std::optional<ArcId> pendingArc_;
    bool isInBody_ = false, isClosed_ = false, calleeIsNew_ = false, hasToldOfNegatives_ = false;
};

} // namespace

extern const Format kCallgrindFormat{"callgrind", "callgrind and cachegrind", recognises,
                                     [](const Reading& reading) { Reader(reading.profile).read(reading.input); }};

} // namespace capview
