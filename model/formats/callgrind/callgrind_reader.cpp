#include "model/formats/callgrind/callgrind_reader.h"

#include "model/base/limits.h"
#include "model/formats/callgrind/callgrind_batch.h"
#include "model/formats/callgrind/callgrind_header.h"
#include "model/formats/callgrind/callgrind_names.h"
#include "model/formats/callgrind/callgrind_sites.h"
#include "model/io/line_batches.h"
#include "model/io/scan.h"
#include "model/profile/graph_builder.h"
#include "model/text/units.h"

namespace capview::callgrind {
namespace {

constexpr Name kUnnamed{.text = kUnknownName};

class Reader {
public:
    Reader(Profile& profile, bool keepsContexts, std::vector<SiteLog>* logs, std::span<const Formula> formulas)
        : profile_(profile), names_(profile.functions, keepsContexts), logs_(logs), formulas_(formulas) {}

    std::vector<Formula> read(Input& input) {
        LineReader lines(input);
        const auto prepare = [this](Batch& batch) {
            batch.positions = positions_;
            batch.keepsPositions = logs_ != nullptr;
        };
        readInBatches<Batch>(lines, prepare, [this](Batch& batch) { readBatch(batch); });
        if (profile_.metrics.empty())
            throw Error("it has no \"events:\" line to say what its costs measure");
        endPart();
        addSections();
        markScripts();
        profile_.hasContexts = names_.hasMetContexts();
        return addFormulas(profile_, header_.formulas);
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
            if (index + kLinesAhead < lines.size() && lines[index + kLinesAhead].kind != Line::Kind::Costs)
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
        if (!isInBody_ && !header_.isOurs())
            givenTotals_.clear();
        awaitsTotals_ = !isClosed_;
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
        if (logs_)
            sites_.moveTo(line.name.text, names_.textOf(file_));
        if (header_.events.empty())
            return complain("skipped, because no \"events:\" line precedes it");
        // Columns that have no event are passed over, as Xdebug once wrote some.
        if (line.endsInDamage && costs.size() < header_.events.size())
            return complain("skipped, because a cost is not a whole number of 64 bits");
        if (line.hasNegativeCost && !header_.expectsNegativeCosts() && !std::exchange(hasToldOfNegatives_, true))
            profile_.notices.add("line " + std::to_string(lineNumber_) +
                                 ": a cost with a minus sign is read as negative: only positions can be relative");
        const GraphRow row = currentRow();
        // The outermost call's costs include those of the nested ones, so it alone makes up the function's total.
        const bool callsItself = arc && callee_.id == function_.id;
        const bool countsInTotal = !function_.isNested && (!callsItself || callee_.isNested);
        if (callsItself && function_.isNested)
            costs = {};
        if (logs_)
            logCosts(row, arc, costs);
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

    void logCosts(GraphRow row, std::optional<ArcId> arc, std::span<const Cost> costs) {
        logged_.assign(profile_.metrics.size(), 0);
        for (std::size_t column = 0; column < std::min(costs.size(), header_.events.size()); ++column)
            logged_[header_.events[column].metric] = multiplied(costs[column], header_.events[column].factor);
        applyFormulas(formulas_, logged_);
        if (arc)
            sites_.add(row, {.kind = SiteLog::Entry::Kind::Call,
                             .costs = logged_,
                             .callee = builder_.rows().arcs.callee[*arc],
                             .count = pendingCalls_});
        else
            sites_.add(row, {.costs = logged_});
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
        pendingCalls_ = calls < 0 || !header_.countsCalls() ? kUnknown : calls;
        builder_.addArcCalls(*pendingArc_, pendingCalls_);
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
        case Jump:
        case ConditionalJump:
            if (logs_)
                sites_.readJump(line.name.text, line.kind == ConditionalJump, names_.textOf(jumpFile_.value_or(file_)));
            jumpFile_.reset();
            break;
        case JumpFile:
            jumpFile_ = names_.file(line.name);
            break;
        case JumpFunction: // It may be the first to number a name.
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
            awaitsTotals_ = awaitsTotals_ && !isInBody_ && key == "summary" && !header_.isCachegrinds();
            if (key == "totals" ? header_.isValgrinds() : header_.isCachegrinds() || header_.isOurs())
                givenTotals_ = value;
            return;
        }
        if (isInBody_ && (key == "version" || key == "pid" || key == "part" || key == "thread" || key == "events" ||
                          (isClosed_ && key != "event")))
            endPart();
        awaitsTotals_ = awaitsTotals_ || !isClosed_;
        if (key == "positions")
            sites_.readHeader(value);
        header_.read(key, value, profile_);
    }

    void checkTotals() {
        const std::string totals = std::exchange(givenTotals_, {});
        std::string_view words = totals;
        for (const auto [metric, factor] : header_.events) {
            const Cost given = parseCost(takeWord(words));
            if (given == kUnknown)
                return;
            Cost sum = 0;
            for (const Cost self : builder_.rows().costs[metric].self)
                addTo(sum, self);
            // An export writes no negative costs, and so may hold more than its summary.
            if (const Cost whole = multiplied(given, factor); header_.isOurs() ? sum < whole : sum != whole)
                return complain("the file gives a total of " + formatCount(whole) + ", but its costs add up to " +
                                formatCount(sum));
        }
    }

    void endPart() {
        dropPendingArc();
        if (awaitsTotals_ && (header_.isValgrinds() || header_.isCachegrinds() || header_.isXdebugs()))
            complain("the profile is cut off: the line with its totals is missing");
        if (isInBody_ || parts_.empty()) {
            limits::checkSections(parts_.size() + 1);
            startBody();
            checkTotals();
            parts_.push_back({header_, finishGraph()});
            if (logs_)
                logs_->push_back(sites_.takeLog());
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
            if (logs_) {
                std::vector<GraphRow> rows(uncorrected.size());
                std::ranges::transform(uncorrected.function, rows.begin(),
                                       [&](FunctionId id) { return builder_.row(id); });
                sites_.log().renumber(std::move(rows));
            }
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

    /// Xdebug puts `php::` before the built-in functions, which do all the waiting.
    void markScripts() {
        FunctionTable& functions = profile_.functions;
        for (FunctionId id = 1; header_.isXdebugs() && id < functions.size(); ++id)
            if (!functions.linkerName(id).starts_with("php::"))
                functions.mark(id, Trait::Script);
    }

    void addSections() {
        profile_.shape = Shape::Flat;
        for (std::size_t index = 0; index < parts_.size(); ++index) {
            auto& [header, graph] = parts_[index];
            if (index == 0 || header.process != parts_[index - 1].header.process ||
                header.command != parts_[index - 1].header.command)
                profile_.dumps.push_back(
                    {.program = header.program(), .process = {.id = parseInteger(header.process).value_or(0)}});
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
    std::vector<SiteLog>* logs_;
    std::span<const Formula> formulas_;
    SiteFollower sites_;
    std::vector<Cost> logged_;
    Header header_;
    std::vector<Part> parts_;
    GraphBuilder builder_;
    std::uint64_t lineNumber_ = 0;
    std::size_t positions_ = 1;

    Names::Place object_ = Names::kNowhere, file_ = Names::kNowhere;
    std::optional<Names::Place> functionFile_, calleeObject_, calleeFile_, jumpFile_;
    Names::Function function_, callee_;
    std::optional<GraphRow> row_;
    std::optional<ArcId> pendingArc_;
    Count pendingCalls_ = 0;
    std::string givenTotals_;
    bool awaitsTotals_ = false, isInBody_ = false, isClosed_ = false, calleeIsNew_ = false, hasToldOfNegatives_ = false;
};

} // namespace

std::vector<Formula> readText(Input& input, Profile& profile, bool keepsContexts, std::vector<SiteLog>* logs,
                              std::span<const Formula> formulas) {
    return Reader(profile, keepsContexts, logs, formulas).read(input);
}

} // namespace capview::callgrind
