#include "model/compare/sample_weights.h"

#include <algorithm>
#include <cmath>

namespace capview {
namespace {

double meanOf(Cost cost, Cost samples) {
    return cost == kUnknown || samples <= 0 ? 0 : std::abs(static_cast<double>(cost)) / static_cast<double>(samples);
}

/// The median of some of the samples that the sections have kept.
double usualWeight(const Slice& slice) {
    constexpr std::size_t kEnough = 1000;
    std::vector<Cost> weights;
    for (const std::size_t section : slice.scope().sections) {
        const Samples& samples = slice.profile().sections[section].samples;
        for (std::size_t row = 0; row < samples.size(); row += samples.size() / kEnough + 1)
            if (const Cost weight = samples.weights[slice.metricIndex()][row]; weight > 0)
                weights.push_back(weight);
    }
    if (weights.empty())
        return 0;
    const auto middle = weights.begin() + (std::ssize(weights) - 1) / 2;
    std::ranges::nth_element(weights, middle);
    return static_cast<double>(*middle);
}

} // namespace

SampleWeights::SampleWeights(const Slice& slice) {
    const Metric& metric = slice.metric();
    if (const std::optional<std::size_t> counts = metric.sampleCounts) {
        overall_ = meanOf(slice.total(), slice.totalIn(*counts));
        // Where the mean is a whole number, as good as surely every sample weighs that much.
        if (overall_ == std::round(overall_) || slice.isTreeEstimated())
            return;
        const Slice counted = slice.inMetric(*counts);
        byFunction_.resize(slice.names().size());
        for (const FunctionCost& row : slice.functions())
            for (const Part part : {Part::Self, Part::Total})
                byFunction_[row.function][part == Part::Total] =
                    static_cast<float>(meanOf(costIn(&row, part), costIn(counted.costOf(row.function), part)));
    } else if (metric.method == Metric::Method::Sampled) {
        overall_ = usualWeight(slice);
    } else if (const auto weight = static_cast<float>(metric.isTime() ? usualWeight(slice) : 0); weight > 0) {
        byFunction_.resize(slice.names().size());
        for (const FunctionCost& row : slice.functions())
            if (row.marks & Sampled)
                byFunction_[row.function] = {weight, weight};
    }
}

double SampleWeights::of(FunctionId function, Part part) const {
    const float own = function < byFunction_.size() ? byFunction_[function][part == Part::Total] : 0;
    return own > 0 ? own : overall_;
}

} // namespace capview
