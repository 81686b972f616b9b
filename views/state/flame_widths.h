#pragma once

#include "model/compare/comparison.h"

namespace capview {

/// How wide each node is in a flame graph. In a comparison, of which `slice` is then the later side, that is the
/// greater of its two costs, so that what is gone still shows.
std::shared_ptr<const std::vector<Cost>> flameWidths(const SharedSlice& slice, const Comparison* comparison);

} // namespace capview
