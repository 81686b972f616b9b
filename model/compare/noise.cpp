#include "model/compare/noise.h"

#include "model/query/tree_union.h"
#include "model/text/units.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace capview {
namespace {

using Spread = Scatter::Spread;

/// The 97.5th percentile of Student's t, from its series in 1 / degrees of freedom. It is within 1.5 %.
double tFactor(double perFreedom) {
    return 1.96 + perFreedom * (2.372 + perFreedom * (2.823 + perFreedom * (2.556 + perFreedom * 3)));
}

/// Samples fall as a Poisson process does, and the means of runs are compared by Welch's method.
/// Each side counts with the greater of the two.
std::optional<double> marginOf(const std::array<Cost, 2>& costs, const std::array<Spread, 2>& spreads) {
    const double heaviestSample = std::max(spreads[0].sampleWeight, spreads[1].sampleWeight);
    const std::size_t mostRuns = std::max(spreads[0].runs, spreads[1].runs);
    if (costs[0] == kUnknown || costs[1] == kUnknown || (heaviestSample == 0 && mostRuns == 1))
        return std::nullopt;
    double variance = 0, doubt = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        // A single run is taken to scatter as those of the other side do.
        const Spread &own = spreads[side], &measured = own.runs > 1 ? own : spreads[1 - side];
        const double ofSamples = own.sampleWeight * std::abs(static_cast<double>(costs[side]));
        const double ofMean = std::max(ofSamples, measured.variance) / static_cast<double>(own.runs);
        variance += ofMean;
        if (measured.variance > ofSamples)
            doubt += ofMean * ofMean / static_cast<double>(measured.runs - 1);
    }
    const double perFreedom = variance == 0 ? 0 : doubt / (variance * variance);
    const bool isOneSpread = mostRuns > 1 && (spreads[0].runs == 1 || spreads[1].runs == 1);
    // Half a sample makes up for counts being whole, which matters when they are few.
    return tFactor(isOneSpread && doubt > 0 ? 1 / static_cast<double>(mostRuns - 1) : perFreedom) *
               std::sqrt(variance) +
           heaviestSample / 2 / static_cast<double>(mostRuns);
}

template <typename SpreadOf>
Verdict verdictOn(const Comparison& comparison, Cost before, Cost after, SpreadOf spreadOf) {
    const auto& [old, now] = comparison.scatters;
    return {before, after, marginOf({before, after}, {spreadOf(*old), spreadOf(*now)})};
}

/// Sums a figure over the runs, in each of which it may come in several pieces or not at all.
class Moments {
public:
    void add(std::size_t run, double piece) {
        if (std::exchange(run_, run) != run)
            squares_ += std::pow(std::exchange(current_, 0), 2);
        current_ += piece;
        sum_ += piece;
    }
    double variance(std::size_t runs) const {
        const auto count = static_cast<double>(runs);
        return std::max((squares_ + current_ * current_ - sum_ * sum_ / count) / (count - 1), 0.0);
    }

private:
    double sum_ = 0, squares_ = 0, current_ = 0;
    std::size_t run_ = 0;
};

Cost boundOf(const Verdict& verdict, double side) {
    constexpr double kMost = 9e18;
    return verdict.margin
               ? std::llround(std::clamp(static_cast<double>(verdict.change()) + side * *verdict.margin, -kMost, kMost))
               : kUnknown;
}

} // namespace

bool Verdict::isSame(double margins) const {
    return margin && std::abs(static_cast<double>(change())) <= *margin * margins;
}

Cost Verdict::least() const {
    // A cost cannot lose more than it had.
    return margin && before >= 0 && after >= 0 ? std::max(boundOf(*this, -1), -before) : boundOf(*this, -1);
}

Cost Verdict::most() const {
    return boundOf(*this, 1);
}

std::string Verdict::growthText() const {
    return isSame() ? "same" : formatGrowth(growthOf(before, after));
}

std::string Verdict::marginText(const Metric& metric) const {
    return margin ? "±" + formatCost(boundOf({0, 0, margin}, 1), metric) : "";
}

std::string Verdict::intervalText(const Metric& metric) const {
    const auto end = [&](Cost change) {
        return before == 0 ? formatChange(change, metric) : formatGrowth(shareOf(change, std::abs(before)));
    };
    return margin ? end(least()) + " to " + end(most()) : "";
}

Gate gateOn(const Verdict& verdict, double limit) {
    const auto isOver = [&](Cost change) {
        const Share growth = shareOf(change, std::abs(verdict.before));
        return growth ? *growth > limit : change > 0;
    };
    if (isOver(verdict.change()) && !verdict.isSame())
        return Gate::Fails;
    return verdict.margin && isOver(verdict.most()) ? Gate::CannotTell : Gate::Passes;
}

Verdict verdictOnTotal(const Comparison& comparison) {
    return verdictOn(comparison, comparison.before->total(), comparison.after->total(),
                     [](const Scatter& side) { return side.ofTotal(); });
}

Verdict verdictOnFunction(const Comparison& comparison, FunctionId function, Part part) {
    return verdictOn(comparison, costIn(comparison.before->costOf(function), part),
                     costIn(comparison.after->costOf(function), part),
                     [&](const Scatter& side) { return side.ofFunction(function, part); });
}

Verdict verdictOnNode(const Comparison& comparison, NodeId node, Part part) {
    const CallTree &before = comparison.before->tree(), &after = comparison.after->tree();
    const auto shown = part == Part::Self ? &CallTree::shownSelf : &CallTree::shownTotal;
    return verdictOn(comparison, (before.*shown)(node, 0), (after.*shown)(node, 0),
                     [&](const Scatter& side) { return side.ofNode(node, after.function[node], part); });
}

Verdict verdictOnCosts(const Comparison& comparison, Cost before, Cost after) {
    return verdictOn(comparison, before, after,
                     [&](const Scatter& side) { return hasRepeats(comparison) ? Spread() : side.ofTotal(); });
}

bool hasRepeats(const Comparison& comparison) {
    return comparison.scatters[0]->runs() > 1 || comparison.scatters[1]->runs() > 1;
}

bool knowsNoise(const Comparison& comparison) {
    return comparison.scatters[0]->isKnown() || comparison.scatters[1]->isKnown();
}

Scatter::Scatter(const Input& input, std::size_t functions, NodeId nodes)
    : runs_(std::max<std::size_t>(input.runs.size(), 1)) {
    const SampleWeights weights(input.slice);
    overallWeight_ = weights.overall() * input.scale;
    for (const FunctionCost& row : input.slice.functions()) {
        const std::array own{weights.of(row.function, Part::Self) * input.scale,
                             weights.of(row.function, Part::Total) * input.scale};
        if (own[0] != overallWeight_ || own[1] != overallWeight_) {
            weights_.resize(functions, {overallWeight_, overallWeight_});
            weights_[input.ids[row.function]] = own;
        }
    }
    if (runs_ > 1)
        measureRuns(input, functions, nodes);
}

void Scatter::measureRuns(const Input& input, std::size_t functions, NodeId nodes) {
    Moments whole;
    std::vector<std::array<Moments, 2>> ofFunctions(functions), ofNodes(nodes);
    auto layer = input.layers.begin();
    for (std::size_t run = 0; run < runs_; ++run) {
        const Slice& slice = *input.runs[run];
        const auto add = [&](std::array<Moments, 2>& moments, Cost self, Cost total) {
            moments[0].add(run, static_cast<double>(self) * input.scale);
            moments[1].add(run, static_cast<double>(total) * input.scale);
        };
        whole.add(run, static_cast<double>(slice.total()) * input.scale);
        for (const FunctionCost& row : slice.functions())
            if (input.ids[row.function] != kNoFunction)
                add(ofFunctions[input.ids[row.function]], row.self, row.total);
        for (std::size_t parts = input.layers.empty() ? 0 : slice.treeParts().size(); parts > 0; --parts, ++layer) {
            const CostColumns& costs = layer->tree->costs[layer->metric];
            for (NodeId node = kRoot; node < layer->tree->size(); ++node)
                add(ofNodes[layer->places[node]], costs.self[node], costs.total[node]);
        }
    }
    totalVariance_ = whole.variance(runs_);
    for (const auto& [self, total] : ofFunctions)
        functionVariances_.push_back({self.variance(runs_), total.variance(runs_)});
    for (const auto& [self, total] : ofNodes)
        nodeVariances_.push_back({self.variance(runs_), total.variance(runs_)});
}

Spread Scatter::ofFunction(FunctionId function, Part part) const {
    const bool index = part == Part::Total;
    return {weights_.empty() ? overallWeight_ : weights_[function][index],
            runs_ > 1 ? functionVariances_[function][index] : 0, runs_};
}

Spread Scatter::ofNode(NodeId node, FunctionId function, Part part) const {
    return {ofFunction(function, part).sampleWeight, runs_ > 1 ? nodeVariances_[node][part == Part::Total] : 0, runs_};
}

} // namespace capview
