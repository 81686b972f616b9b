#include "model/formats/gprof/gprof_report.h"

#include "model/formats/printed_reports.h"
#include "model/text/units.h"

#include <algorithm>
#include <set>

namespace capview::gprof {
namespace {

constexpr int kNanosecondDigits = 9;

Metric metricOf(const std::string& unit) {
    Metric metric = unit == "seconds" ? Metric{"time", "ns"} : Metric{unit.substr(unit.rfind(' ') + 1), unit, 2};
    metric.kind = metric.isTime() || unit == "samples" ? Metric::Kind::Processor : Metric::Kind::Events;
    metric.method = Metric::Method::Sampled;
    return metric;
}

Count samplesIn(Cost cost, Cost sample) {
    return sample > 0 ? roundedCost(static_cast<double>(cost) / static_cast<double>(sample)) : 0;
}

std::uint64_t addressOf(const Symbol& symbol) {
    return parseInteger<std::uint64_t>(symbol.address, 16).value_or(0);
}

/// Adds a metric that is the first one in samples, of which each counts as `sample`.
void addSampleCounts(CallGraph& graph, Cost sample) {
    graph.addMetric();
    const auto count = [&](const std::vector<Cost>& costs, std::vector<Cost>& counts) {
        std::ranges::transform(costs, counts.begin(), [&](Cost cost) { return samplesIn(cost, sample); });
    };
    count(graph.costs[0].self, graph.costs[1].self);
    count(graph.costs[0].total, graph.costs[1].total);
    count(graph.arcs.costs[0], graph.arcs.costs[1]);
}

class ReportBuilder {
public:
    ReportBuilder(Profile& profile, Report& report)
        : profile_(profile), report_(report), distinct_(profile.functions),
          digits_(profile.metrics.front().isTime() ? kNanosecondDigits : profile.metrics.front().decimals) {}

    void build(Section& section) {
        joinTables();
        const bool isByLine = std::ranges::any_of(symbols_, [](const Symbol& each) { return !each.address.empty(); });
        if (isByLine)
            addLines();
        else
            addFunctions();
        for (const auto& [ends, arc] : report_.arcs)
            addArc(ends.first, ends.second, arc);
        builder_.countCallsFromArcs();
        // Line by line, gprof propagates time along only some of the arcs.
        section.graph =
            builder_.finish(isByLine ? GraphBuilder::Totals::FromCallCounts : GraphBuilder::Totals::Estimated);
        if (isByLine)
            section.graphSites = GraphSites(sitesOf(section.graph), profile_.metrics.size());
        if (profile_.metrics.size() > 1)
            addSampleCounts(section.graph, costOf(report_.sample));
    }

private:
    Cost costOf(const Decimal& figure) const { return figure.scaled(digits_); }

    /// Makes one symbol of a flat row and its entry in the call graph. Namesakes are told apart by their figures.
    void joinTables() {
        symbols_ = std::move(report_.flat);
        using Key = std::tuple<std::string, std::string, std::string, Cost, Count>;
        std::multimap<Key, std::size_t> unmatched;
        const auto keyOf = [&](const Symbol& symbol) {
            return Key(symbol.name, symbol.file, symbol.address, costOf(symbol.self), symbol.calls);
        };
        for (std::size_t place = 0; place < symbols_.size(); ++place)
            unmatched.emplace(keyOf(symbols_[place]), place);
        for (const bool needsSameFigures : {true, false}) {
            for (const auto& [index, entry] : report_.graph) {
                if (placeOfIndex_.contains(index))
                    continue;
                const Key key = needsSameFigures ? keyOf(entry) : Key(entry.name, entry.file, entry.address, -1, 0);
                const auto match = unmatched.lower_bound(key);
                const Symbol* row = match == unmatched.end() ? nullptr : &symbols_[match->second];
                if (row && (needsSameFigures ? match->first == key
                                             : row->name == entry.name && row->address == entry.address)) {
                    join(symbols_[placeOfIndex_[index] = match->second], entry);
                    unmatched.erase(match);
                } else if (!needsSameFigures) {
                    placeOfIndex_[index] = symbols_.size();
                    symbols_.push_back(entry);
                }
            }
        }
    }

    static void join(Symbol& row, const Symbol& entry) {
        row.cycle = entry.cycle;
        row.children = entry.children;
        row.callsToItself = entry.callsToItself;
    }

    void addFigures(const Symbol& symbol, FunctionId function) {
        const GraphRow row = rows_.emplace_back(builder_.row(function));
        builder_.addSelf(row, 0, costOf(symbol.self));
        builder_.addTotal(row, 0, costOf(symbol.children));
        if (symbol.calls != kUnknown)
            builder_.addCalls(row, symbol.calls);
        if (symbol.callsToItself > 0)
            profile_.details[function].facts.emplace_back("Calls to itself", formatCount(symbol.callsToItself));
    }

    /// gprof sorts by time, which differs from run to run, so namesakes are numbered by who calls them.
    std::vector<FunctionId> functionsOfSymbols() {
        std::vector<std::set<std::string_view>> callers(symbols_.size());
        for (const auto& [ends, arc] : report_.arcs)
            callers[placeOfIndex_.at(ends.second)].insert(symbols_[placeOfIndex_.at(ends.first)].name);
        std::map<std::string_view, std::vector<std::size_t>> namesakes;
        for (std::size_t place = 0; place < symbols_.size(); ++place)
            namesakes[symbols_[place].name].push_back(place);
        std::vector<FunctionId> functions(symbols_.size());
        for (auto& [name, places] : namesakes) {
            std::ranges::stable_sort(places, {},
                                     [&](std::size_t place) { return std::tie(symbols_[place].line, callers[place]); });
            for (const std::size_t place : places)
                functions[place] = distinct_.add({}, name, symbols_[place].file);
        }
        return functions;
    }

    void addFunctions() {
        const std::vector<FunctionId> functions = functionsOfSymbols();
        for (const Symbol& symbol : symbols_) {
            const FunctionId function = functions[rows_.size()];
            addFigures(symbol, function);
            if (!symbol.cycle.empty())
                profile_.details[function].facts.emplace_back(
                    "Cycle", symbol.cycle + "; the total leaves out the calls to its other members");
            if (!symbol.file.empty())
                profile_.details[function].facts.emplace_back("Source", placeOf(symbol));
        }
    }

    static std::string placeOf(const Symbol& symbol) { return symbol.file + ":" + std::to_string(symbol.line); }

    /// Inlined code puts one function's lines in several files, so the file does not tell the function. Calls are
    /// counted on a function's first line, and where a name has several such, a line belongs to the one before it.
    std::vector<FunctionId> functionsOfLines() {
        std::map<std::string_view, std::map<std::uint64_t, const Symbol*>> starts;
        for (const Symbol& symbol : symbols_)
            if (symbol.calls != kUnknown)
                starts[symbol.name][addressOf(symbol)] = &symbol;
        std::map<const Symbol*, FunctionId> namesakes;
        for (const auto& [name, symbols] : starts)
            for (const auto& [address, start] : symbols)
                if (symbols.size() > 1)
                    namesakes[start] = distinct_.add({}, name, start->file);
        std::vector<FunctionId> functions;
        for (const Symbol& symbol : symbols_) {
            const auto& candidates = starts[symbol.name];
            const auto after = candidates.upper_bound(addressOf(symbol));
            functions.push_back(candidates.size() < 2
                                    ? profile_.functions.intern({}, symbol.name)
                                    : namesakes[(after == candidates.begin() ? after : std::prev(after))->second]);
        }
        return functions;
    }

    /// An arc's cost is shared among the lines that make its calls.
    SiteLog sitesOf(const CallGraph& graph) const {
        SiteLog log;
        const auto add = [&](std::size_t place, Cost cost, SiteLog::Entry entry) {
            const Symbol& symbol = symbols_[place];
            const Cost costs[] = {cost, samplesIn(cost, costOf(report_.sample))};
            entry.place = {symbol.file, static_cast<std::uint32_t>(symbol.line)};
            entry.costs = costs;
            log.add(rows_[place], entry);
        };
        for (std::size_t place = 0; place < symbols_.size(); ++place)
            if (const Cost self = costOf(symbols_[place].self); self != 0)
                add(place, self, {});
        for (const auto& [place, arc, calls] : callSites_) {
            const double share =
                calls > 0 ? static_cast<double>(calls) / static_cast<double>(graph.arcs.calls[arc]) : 0;
            add(place, roundedCost(static_cast<double>(graph.arcs.costs[0][arc]) * share),
                {.kind = SiteLog::Entry::Kind::Call, .callee = graph.arcs.callee[arc], .count = calls});
        }
        return log;
    }

    void addLines() {
        const std::vector<FunctionId> functions = functionsOfLines();
        const Cost sample = costOf(report_.sample);
        std::map<FunctionId, std::map<std::pair<std::string, Count>, Cost>> lines;
        for (const Symbol& symbol : symbols_) {
            const FunctionId function = functions[rows_.size()];
            addFigures(symbol, function);
            if (symbol.file.empty())
                continue;
            if (costOf(symbol.self) != 0 && sample > 0)
                addTo(lines[function][{symbol.file, symbol.line}], costOf(symbol.self));
            if (Facts& facts = profile_.details[function].facts; symbol.calls != kUnknown)
                facts.insert(facts.end(), {{"Source", placeOf(symbol)}, {"Address", "0x" + symbol.address}});
        }
        for (const auto& [function, costs] : lines) {
            FunctionDetails& details = profile_.details[function];
            details.buckets.clear();
            for (const auto& [place, cost] : costs)
                details.buckets.emplace_back(place.first + ":" + std::to_string(place.second), samplesIn(cost, sample));
        }
    }

    void addArc(Index callerIndex, Index calleeIndex, const Arc& figures) {
        const std::size_t caller = placeOfIndex_.at(callerIndex), callee = placeOfIndex_.at(calleeIndex);
        const ArcId arc = builder_.arc(rows_[caller], rows_[callee]);
        builder_.addArcCalls(arc, figures.calls);
        callSites_.push_back({caller, arc, figures.calls});
        Cost cost = costOf(figures.self);
        addTo(cost, costOf(figures.children));
        addTo(builder_.rows().arcs.costs[0][arc], cost);
        // A function without an entry of its own is known by its arcs.
        if (!report_.graph.at(callerIndex).hasFigures && caller != callee)
            builder_.addTotal(rows_[caller], 0, cost);
        if (!symbols_[callee].hasFigures && symbols_[callee].cycle.empty() && !hasFlatTable_)
            builder_.addSelf(rows_[callee], 0, costOf(figures.self));
    }

    Profile& profile_;
    Report& report_;
    DistinctFunctions distinct_;
    int digits_;
    bool hasFlatTable_ = !report_.flat.empty();
    GraphBuilder builder_;
    std::vector<Symbol> symbols_;
    std::vector<GraphRow> rows_; ///< By place in `symbols_`.
    std::map<Index, std::size_t> placeOfIndex_;
    struct CallSite {
        std::size_t place;
        ArcId arc;
        Count calls;
    };
    std::vector<CallSite> callSites_;
};

} // namespace

void addReport(Profile& profile, Report report) {
    if (profile.metrics.empty()) {
        profile.metrics = {metricOf(report.unit)};
        profile.shape = Shape::Flat;
        if (report.sample.digits > 0 && profile.metrics[0].isTime()) {
            profile.metrics[0].sampleCounts = 1;
            profile.metrics.push_back({"samples", "samples", 0, Metric::Kind::Processor});
        }
    } else if (profile.metrics.front().unit != metricOf(report.unit).unit) {
        return profile.notices.add("a later report is left out, because it measures " + report.unit);
    }
    if (!report.graph.empty())
        profile.shape = Shape::Graph;
    const std::string title = profile.dumps.empty() ? "" : "Report " + std::to_string(profile.dumps.size() + 1);
    profile.dumps.push_back({.title = title, .facts = std::move(report.facts)});
    ReportBuilder(profile, report).build(profile.addSection(title, title));
}

} // namespace capview::gprof
