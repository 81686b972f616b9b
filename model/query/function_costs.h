#pragma once

#include "model/profile/profile.h"

namespace capview {

/// One row of the function list.
struct FunctionCost {
    FunctionId function = kNoFunction;
    std::uint8_t marks = 0;
    Count calls = 0; ///< `kUnknown` where the input has none.
    Cost self = 0;
    Cost total = 0;        ///< With callees, counting recursion once.
    double everyLevel = 0; ///< With callees, summed over every level of recursion.
    CallLengths lengths;
    Cost p50 = kUnknown, p99 = kUnknown; ///< Known where nearly all of its calls are in the spreads.

    /// Once its calls and lengths are set.
    void setPercentiles(const LengthSpread& spread);

    Cost shownSelf() const { return marks & SelfUnknown ? kUnknown : self; }
    Cost shownTotal() const { return marks & TotalUnknown ? kUnknown : total; }
    std::optional<double> selfPerCall() const;
    /// The true mean length of a call.
    std::optional<double> totalPerCall() const;
};

/// A row for each function in the trees, summed over them, in order of first appearance.
/// The program node has a row only if it has cost of its own, as it does once an outermost function is hidden.
std::vector<FunctionCost> functionCosts(std::span<const CallTree* const> trees, const FunctionTable& functions,
                                        std::size_t metric);
/// The graph's own figures.
std::vector<FunctionCost> functionCosts(const CallGraph& graph, std::size_t metric);

} // namespace capview
