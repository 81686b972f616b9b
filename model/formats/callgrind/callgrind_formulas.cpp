#include "model/formats/callgrind/callgrind_formulas.h"

#include "model/base/error.h"
#include "model/io/scan.h"

#include <algorithm>

namespace capview::callgrind {
namespace {

constexpr auto npos = std::string_view::npos;
/// Each takes as much memory as an event does, for a few bytes of the file.
constexpr std::size_t kMostFormulas = 32;

constexpr struct {
    std::string_view name, meaning, outOf;
} kEvents[] = {{"Ir", "Instructions"},
               {"Dr", "Data reads"},
               {"Dw", "Data writes"},
               {"I1mr", "First-level instruction misses", "Ir"},
               {"D1mr", "First-level read misses", "Dr"},
               {"D1mw", "First-level write misses", "Dw"},
               {"ILmr", "Last-level instruction misses", "Ir"},
               {"DLmr", "Last-level read misses", "Dr"},
               {"DLmw", "Last-level write misses", "Dw"},
               {"Bc", "Conditional branches"},
               {"Bcm", "Mispredicted conditional branches", "Bc"},
               {"Bi", "Indirect branches"},
               {"Bim", "Mispredicted indirect branches", "Bi"},
               {"Ge", "Locked instructions"}};

/// The weights of the estimate are KCachegrind's, so that the two can be compared.
constexpr std::string_view kCycles = "CEst";
constexpr std::string_view kUsualSums[] = {
    "L1m = I1mr + D1mr + D1mw : All first-level misses", "LLm = ILmr + DLmr + DLmw : All last-level misses",
    "Bm = Bcm + Bim : All mispredicted branches", "CEst = Ir + 10 Bm + 10 L1m + 20 Ge + 100 LLm : Estimated cycles"};

std::size_t indexOf(const Profile& profile, std::string_view name) {
    return profile.metricNamed(name).value_or(profile.metrics.size());
}

/// Returns whether the profile has the event of every term. The others are left out.
bool readTerms(std::string_view sum, const Profile& profile, Formula& formula) {
    bool isWhole = true;
    for (bool isLast = false; !isLast;) {
        const std::size_t plus = sum.find('+');
        std::string_view term = trimmed(sum.substr(0, plus));
        isLast = plus == npos;
        sum.remove_prefix(plus + 1);
        const std::size_t digits = std::min(term.find_first_not_of("-0123456789"), term.size());
        const auto factor = digits == 0 ? 1 : parseInteger<Cost>(term.substr(0, digits));
        term = trimmedLeft(term.substr(digits));
        skipPrefix(term, "*");
        if (const std::size_t metric = indexOf(profile, trimmedLeft(term)); factor && metric < profile.metrics.size())
            formula.terms.emplace_back(metric, *factor);
        else
            isWhole = false;
    }
    return isWhole;
}

template <typename ColumnOf>
std::vector<Cost> sumOf(const Formula& formula, ColumnOf columnOf) {
    std::vector<Cost> sums(columnOf(0).size());
    for (const auto& [metric, factor] : formula.terms) {
        const std::vector<Cost>& column = columnOf(metric);
        for (std::size_t row = 0; row < sums.size(); ++row)
            addTo(sums[row], multiplied(column[row], factor));
    }
    return sums;
}

void addColumns(CallGraph& graph, const Formula& formula) {
    CallGraph::Arcs& arcs = graph.arcs;
    while (graph.costs.size() < formula.metric)
        graph.addMetric();
    arcs.everyLevel.resize(formula.metric);
    graph.costs.push_back({sumOf(formula, [&](std::size_t metric) -> auto& { return graph.costs[metric].self; }),
                           sumOf(formula, [&](std::size_t metric) -> auto& { return graph.costs[metric].total; })});
    const bool recurses =
        std::ranges::any_of(formula.terms, [&](const auto& term) { return !arcs.everyLevel[term.first].empty(); });
    arcs.everyLevel.push_back(
        recurses ? sumOf(formula, [&](std::size_t metric) -> auto& { return arcs.costsAtEveryLevel(metric); })
                 : std::vector<Cost>());
    arcs.costs.push_back(sumOf(formula, [&](std::size_t metric) -> auto& { return arcs.costs[metric]; }));
}

/// False if a sum does not fit in 64 bits, which is no reason to refuse the file's own events.
bool addEverywhere(Profile& profile, const Formula& formula, Metric metric) {
    try {
        for (Section& section : profile.sections) {
            addColumns(section.graph, formula);
            section.total(formula.metric);
        }
        profile.addMetric(std::move(metric));
        return true;
    } catch (const Error&) {
        for (Section& section : profile.sections) {
            CallGraph& graph = section.graph;
            const std::size_t kept = std::min(formula.metric, graph.costs.size());
            graph.costs.resize(kept);
            graph.arcs.costs.resize(kept);
            graph.arcs.everyLevel.resize(kept);
        }
        return false;
    }
}

} // namespace

std::vector<Formula> addFormulas(Profile& profile, std::span<const std::string> definitions) {
    std::vector<Formula> formulas;
    const auto add = [&](std::string_view definition, bool isUsual) {
        const std::size_t equals = definition.find('='), colon = definition.find(':');
        const std::string name(trimmed(definition.substr(0, equals)));
        if (indexOf(profile, name) < profile.metrics.size())
            return;
        Formula formula{profile.metrics.size()};
        const bool isWhole = readTerms(definition.substr(0, colon).substr(equals + 1), profile, formula);
        if (isUsual && formula.terms.size() < 2)
            return;
        const auto isTime = [&](const auto& term) { return profile.metrics[term.first].isTime(); };
        Metric metric{name, std::ranges::all_of(formula.terms, isTime) ? "ns" : name};
        metric.method = name == kCycles ? Metric::Method::Estimated : Metric::Method::Unstated;
        metric.meaning = colon == npos ? "" : trimmed(definition.substr(colon + 1));
        if ((isWhole || isUsual) && !name.empty() && formulas.size() < kMostFormulas &&
            addEverywhere(profile, formula, std::move(metric)))
            formulas.push_back(std::move(formula));
        else
            profile.notices.add("the event " + name + " is left out: its formula cannot be worked out");
    };
    for (const std::string& definition : definitions)
        add(definition, false);
    if (indexOf(profile, "Ir") == profile.metrics.size())
        return formulas;
    for (const std::string_view definition : kUsualSums)
        add(definition, true);
    for (Metric& metric : profile.metrics)
        for (const auto& event : kEvents)
            if (metric.name == event.name)
                std::tie(metric.meaning, metric.outOf) = std::pair(event.meaning, event.outOf);
    return formulas;
}

void applyFormulas(std::span<const Formula> formulas, std::vector<Cost>& costs) {
    for (const Formula& formula : formulas) {
        costs.resize(formula.metric + 1);
        for (const auto& [metric, factor] : formula.terms)
            addTo(costs.back(), multiplied(costs[metric], factor));
    }
}

} // namespace capview::callgrind
