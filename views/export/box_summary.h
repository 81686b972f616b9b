#pragma once

#include "views/state/scene.h"

namespace capview {

/// A box's figures in one line of plain text.
std::string boxSummary(const Scene& scene, NodeId node);

} // namespace capview
