#pragma once

#include "views/state/scene.h"

namespace capview {

/// Rich text with a box's whole name and all its figures.
QString nodeTooltip(const Scene& scene, NodeId node);
/// A box in one sentence, for screen readers.
QString spokenNode(const Scene& scene, NodeId node);

} // namespace capview
