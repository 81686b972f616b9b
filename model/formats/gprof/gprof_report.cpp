#include "model/formats/gprof/gprof_report.h"

#include "model/formats/printed_reports.h"
#include "model/text/units.h"

#include <algorithm>

namespace capview::gprof {
namespace {

constexpr int kNanosecondDigits = 9;

Metric metricOf(const std::string& unit) {
    return unit == "seconds" ? Metric{"time", "ns"} : Metric{unit.substr(unit.rfind(' ') + 1), unit, 2};
}

class ReportBuilder {
public:
    ReportBuilder(Profile& profile, Report& report)
        : profile_(profile), report_(report), distinct_(profile.functions),
          digits_(profile.metrics.front().isTime() ? kNanosecondDigits : profile.metrics.front().decimals) {}

    CallGraph build() {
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
        return builder_.finish(isByLine ? GraphBuilder::Totals::FromCallCounts : GraphBuilder::Totals::Estimated);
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

    void addFunctions() {
        for (const Symbol& symbol : symbols_) {
            const FunctionId function = distinct_.add({}, symbol.name, symbol.file);
            addFigures(symbol, function);
            if (!symbol.cycle.empty())
                profile_.details[function].facts.emplace_back(
                    "Cycle", symbol.cycle + "; the total leaves out the calls to its other members");
            if (!symbol.file.empty())
                profile_.details[function].facts.emplace_back("Source", placeOf(symbol));
        }
    }

    static std::string placeOf(const Symbol& symbol) { return symbol.file + ":" + std::to_string(symbol.line); }

    /// Inlined code puts one function's lines in several files, so the name alone tells the function.
    void addLines() {
        const Cost sample = costOf(report_.sample);
        std::map<FunctionId, std::map<std::pair<std::string, Count>, Cost>> lines;
        for (const Symbol& symbol : symbols_) {
            const FunctionId function = profile_.functions.intern({}, symbol.name);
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
                details.buckets.emplace_back(place.first + ":" + std::to_string(place.second),
                                             roundedCost(static_cast<double>(cost) / static_cast<double>(sample)));
        }
    }

    void addArc(Index callerIndex, Index calleeIndex, const Arc& figures) {
        const std::size_t caller = placeOfIndex_.at(callerIndex), callee = placeOfIndex_.at(calleeIndex);
        const ArcId arc = builder_.arc(rows_[caller], rows_[callee]);
        builder_.addArcCalls(arc, figures.calls);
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
};

} // namespace

void addReport(Profile& profile, Report report) {
    if (profile.metrics.empty()) {
        profile.metrics = {metricOf(report.unit)};
        profile.shape = Shape::Flat;
    } else if (profile.metrics.front().unit != metricOf(report.unit).unit) {
        return profile.notices.add("a later report is left out, because it measures " + report.unit);
    }
    if (!report.graph.empty())
        profile.shape = Shape::Graph;
    const std::string title = profile.dumps.empty() ? "" : "Report " + std::to_string(profile.dumps.size() + 1);
    profile.dumps.push_back({.title = title, .facts = std::move(report.facts)});
    profile.addSection(title, title).graph = ReportBuilder(profile, report).build();
}

} // namespace capview::gprof
