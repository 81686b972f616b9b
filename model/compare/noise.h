#pragma once

#include "model/compare/comparison.h"
#include "model/compare/sample_weights.h"

/// Whether a change is more than two runs of one program would differ by.
namespace capview {

struct Layer;

struct Verdict {
    Cost before = kUnknown, after = kUnknown;
    /// Half the width of the change's 95 % interval. None if the profiles do not tell their noise.
    std::optional<double> margin;

    Cost change() const { return changeOf(before, after); }
    /// Whether the change is within so many margins.
    bool isSame(double margins = 1) const;
    /// The change, or nothing if noise explains it.
    Cost sureChange() const { return isSame() ? 0 : change(); }
    /// The ends of the interval; `kUnknown` without a margin.
    Cost least() const;
    Cost most() const;
    /// `+12.3 %`, or `same`.
    std::string growthText() const;
    /// `±1.20 ms`; empty without a margin.
    std::string marginText(const Metric& metric) const;
    /// `-3.0 % to +27.6 %`, or in the metric's units if there was no cost before. Empty without a margin.
    std::string intervalText(const Metric& metric) const;
};

enum class Gate { Passes, CannotTell, Fails };
/// It fails on growth that is over `limit` percent and is no noise. It cannot tell if noise may hide such growth.
Gate gateOn(const Verdict& verdict, double limit);

Verdict verdictOnTotal(const Comparison& comparison);
Verdict verdictOnFunction(const Comparison& comparison, FunctionId function, Part part);
Verdict verdictOnNode(const Comparison& comparison, NodeId node, Part part);
/// For any other figure, such as a module's. It has a margin only between single runs that were sampled.
Verdict verdictOnCosts(const Comparison& comparison, Cost before, Cost after);

/// How the figures of one side of a comparison scatter, in the comparison's ids and units.
class Scatter {
public:
    struct Input {
        const Slice& slice;
        std::span<const SharedSlice> runs; ///< Empty for a single run.
        std::span<const Layer> layers;     ///< The `treeParts` of each run in turn, or none.
        std::span<const FunctionId> ids;
        double scale = 1;
    };
    Scatter(const Input& input, std::size_t functions, NodeId nodes);

    /// What is known of one figure.
    struct Spread {
        double sampleWeight = 0;
        double variance = 0; ///< Among the runs.
        std::size_t runs = 1;
    };
    Spread ofTotal() const { return {overallWeight_, totalVariance_, runs_}; }
    Spread ofFunction(FunctionId function, Part part) const;
    Spread ofNode(NodeId node, FunctionId function, Part part) const;
    std::size_t runs() const { return runs_; }
    bool isKnown() const { return runs_ > 1 || overallWeight_ > 0 || !weights_.empty(); }

private:
    using ByPart = std::vector<std::array<double, 2>>;

    void measureRuns(const Input& input, std::size_t functions, NodeId nodes);

    std::size_t runs_;
    double overallWeight_ = 0, totalVariance_ = 0;
    ByPart weights_, functionVariances_, nodeVariances_; ///< Each may be empty.
};

/// Whether either side is the mean of several runs.
bool hasRepeats(const Comparison& comparison);
/// Whether any figure can have a margin.
bool knowsNoise(const Comparison& comparison);

} // namespace capview
