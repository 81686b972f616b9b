#pragma once

#include "model/compare/comparison.h"
#include "model/findings/findings.h"

namespace capview {

/// The change of the whole, then the few functions whose own cost changed most.
std::vector<Finding> findingsOf(const Comparison& comparison);

/// Follows the biggest change down from the program, for as long as one child holds much of it. Failing that, it is
/// the call whose own cost changed most.
NodeId endOfBiggestChange(const Comparison& comparison);

} // namespace capview
