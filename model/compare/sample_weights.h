#pragma once

#include "model/query/slice.h"

#include <array>

namespace capview {

/// A function's or a node's own cost, or that with its callees.
enum class Part { Self, Total };

inline Cost costIn(const FunctionCost* row, Part part) {
    return !row ? 0 : part == Part::Self ? row->shownSelf() : row->shownTotal();
}

/// The cost that one sample stands for in a slice's figures, which tells how many are behind each.
/// It is 0 for a figure that is not from samples, or whose samples the input does not count.
class SampleWeights {
public:
    explicit SampleWeights(const Slice& slice);

    /// The mean, if the whole metric is sampled.
    double overall() const { return overall_; }
    double of(FunctionId function, Part part) const;

private:
    double overall_ = 0;
    std::vector<std::array<float, 2>> byFunction_; ///< Empty if all samples weigh the same.
};

} // namespace capview
