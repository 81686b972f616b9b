#include "model/analysis/line_costs.h"

#include "model/analysis/callers.h"
#include "model/analysis/site_costs.h"
#include "model/query/lookup.h"
#include "model/text/demangling.h"

#include <algorithm>
#include <set>

namespace capview {
namespace {

using Line = CodeRow::Line;

class Collector {
public:
    Collector(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress)
        : slice_(slice), function_(function), sites_(sitesIn(slice, function, SiteDetail::Lines, progress)),
          spelling_(sites_) {
        const FunctionTable& names = slice.names();
        result_.start = {std::string(names.file(function)), names.position(function).line};
        const bool hasLines = std::ranges::any_of(sites_.costs, [](const auto& site) { return site.first.line > 0; });
        // A tree with lines has its inlined calls as functions, and so needs no binary.
        if (hasLines && slice.profile().shape == Shape::Tree) {
            add(sites_, false);
        } else {
            const FunctionSites byAddress = sitesIn(slice, function, SiteDetail::Instructions, progress);
            code_ = finder.codeOf(function, byAddress);
            add(hasLines ? sites_ : byAddress, !hasLines);
            if (hasLines)
                addInlinedCode(byAddress);
            findStart();
        }
        result_.hasCosts = std::ranges::any_of(result_.lines, [](const auto& line) { return line.first.number > 0; });
        if (!result_.hasCosts)
            result_.lines.clear();
        else if (sitesCaveat(slice, function).empty())
            addCostWithoutLine();
        addOtherCallees();
    }

    LineCosts take() { return std::move(result_); }

private:
    /// In the function that holds the instruction, whatever was inlined there.
    Line outermostLineAt(code::Address address) {
        const FunctionCode::Step* step = code_.at(address);
        if (!step || step->frames.empty() || slice_.names().has(function_, Trait::Inlined))
            return {};
        return spelling_.lineOf(step->frames.front().file, step->frames.front().line);
    }

    void add(const FunctionSites& sites, bool looksUpLines) {
        const auto figuresAt = [&](const CodePlace& place) -> LineCosts::Figures& {
            const Line line = looksUpLines ? outermostLineAt(place.address) : Line{std::string(place.file), place.line};
            return result_.lines[line.number > 0 ? line : Line()];
        };
        for (const auto& [place, costs] : sites.costs) {
            addCosts(figuresAt(place).self, costs.self);
            addCosts(figuresAt(place).total, costs.total);
        }
        for (const auto& [key, call] : sites.calls) {
            std::vector<CodeRow>& calls = figuresAt(key.first).calls;
            if (const auto same = std::ranges::find(calls, key.second, &CodeRow::callee); same != calls.end()) {
                addOrUnknown(same->calls, call.calls);
                addCosts(same->total, call.costs);
            } else {
                calls.push_back(callRow(slice_, key.second, call));
            }
        }
    }

    void addInlinedCode(const FunctionSites& byAddress) {
        struct Inlined {
            std::vector<Cost> total;
            std::map<Line, Cost> lines;
        };
        std::map<std::pair<Line, std::string_view>, Inlined> calls;
        for (const auto& [place, costs] : byAddress.costs) {
            const FunctionCode::Step* step = code_.at(place.address);
            Line inner{std::string(place.file), place.line};
            std::set<Line> counted{inner};
            for (std::size_t depth = step ? step->frames.size() : 0; depth > 1; --depth) {
                const Line outer = spelling_.lineOf(step->frames[depth - 2].file, step->frames[depth - 2].line);
                // GCC splits a function in two, and then often inlines the one part into the other.
                const code::SourceFunction* inlined = step->frames[depth - 1].function;
                if (inlined == step->frames[depth - 2].function && outer.number == inlined->line)
                    continue;
                if (outer.number == 0 || !counted.insert(outer).second)
                    continue;
                addCosts(result_.lines[outer].total, costs.total);
                Inlined& call = calls[{outer, inlined->name}];
                addCosts(call.total, costs.total);
                addTo(call.lines[std::exchange(inner, outer)], costs.total[slice_.metricIndex()]);
            }
        }
        for (auto& [key, call] : calls) {
            LineCosts::Figures& figures = result_.lines[key.first];
            figures.self.resize(figures.total.size());
            bound(figures.total);
            bound(call.total);
            figures.calls.push_back({.kind = CodeRow::Kind::Call,
                                     .text = readableName(key.second),
                                     .total = call.total,
                                     .isInlined = true,
                                     .inlinedCode = std::ranges::max_element(call.lines, {}, [](const auto& line) {
                                                        return line.second;
                                                    })->first});
        }
    }

    /// Calls that recurse count the same cost at every level.
    void bound(std::vector<Cost>& totals) {
        const CallGraph& graph = slice_.wholeGraph();
        if (!row_)
            row_ = std::ranges::find(graph.function, function_) - graph.function.begin();
        for (std::size_t metric = 0; metric < totals.size(); ++metric)
            totals[metric] = std::min(totals[metric], graph.costs[metric].total[*row_]);
    }

    void findStart() {
        const bool isInlined = slice_.names().has(function_, Trait::Inlined);
        for (const FunctionCode::Step& step : code_.steps) {
            const code::SourceFunction* own = step.frames.empty() || isInlined ? nullptr : step.frames.front().function;
            if (own && own->line > 0 && !own->file.empty()) {
                result_.start = spelling_.lineOf(own->file, own->line);
                result_.isStartCertain = true;
                return;
            }
        }
    }

    void addCostWithoutLine() {
        const std::size_t metric = slice_.metricIndex();
        Cost rest = 0;
        for (const FunctionId same : linesOfSameFunction(slice_, function_))
            if (const FunctionCost* costs = slice_.costOf(same))
                addTo(rest, costs->self);
        for (const auto& [line, figures] : result_.lines)
            rest = difference(rest, figures.self.empty() ? 0 : figures.self[metric]);
        if (rest <= 0)
            return;
        std::vector<Cost> costs(slice_.profile().metrics.size());
        costs[metric] = rest;
        addCosts(result_.lines[{}].self, costs);
        addCosts(result_.lines[{}].total, costs);
    }

    void addOtherCallees() {
        std::set<FunctionId> placed;
        for (const auto& [line, figures] : result_.lines)
            for (const CodeRow& call : figures.calls)
                placed.insert(call.callee);
        if (!placed.empty())
            return;
        std::map<std::string_view, std::set<Line>> linesCalling;
        for (const FunctionCode::Step& step : code_.steps)
            if (const Line line = step.targetName.empty() ? Line() : outermostLineAt(step.address); line.number > 0)
                linesCalling[step.targetName].insert(line);
        for (const Edge& edge : neighboursOf(slice_, function_).callees) {
            FunctionSites::Call call{edge.calls, std::vector(slice_.profile().metrics.size(), kUnknown)};
            call.costs[slice_.metricIndex()] = edge.cost;
            CodeRow row = callRow(slice_, edge.function, call);
            if (const auto lines = linesCalling.find(row.text); lines != linesCalling.end())
                result_.place(std::move(row), std::vector(lines->second.begin(), lines->second.end()));
            else if (!isBookkeeping(slice_, edge.function))
                result_.unplacedCalls.push_back(std::move(row));
        }
    }

    const Slice& slice_;
    FunctionId function_;
    FunctionSites sites_;
    FileSpelling spelling_;
    FunctionCode code_;
    std::optional<GraphRow> row_;
    LineCosts result_;
};

} // namespace

void LineCosts::place(CodeRow call, std::span<const Line> callers) {
    call.lines = static_cast<int>(callers.size());
    for (const Line& line : callers)
        lines[line].calls.push_back(call);
}

LineCosts lineCostsOf(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress) {
    return Collector(slice, function, finder, progress).take();
}

} // namespace capview
