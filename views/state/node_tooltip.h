#pragma once

#include "views/state/scene.h"

namespace capview {

/// Rich text with a box's whole name and all its figures.
QString nodeTooltip(const Scene& scene, NodeId node);
/// A box in one sentence, for screen readers.
QString spokenNode(const Scene& scene, NodeId node);

/// The same calls, weighed by the samples behind the slice's figures. None unless it has such counts beside them.
std::optional<Slice> samplesBehind(const Slice& slice);
/// For a function's tooltip and details, from such a slice. Empty if it has no row there.
std::string samplesOfFunction(const Slice& samples, FunctionId function);

} // namespace capview
