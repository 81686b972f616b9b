#pragma once

#include "model/profile/graph_flow.h"

namespace capview {

/// How many passes over this many arcs are worth their time.
std::size_t sweepsOver(std::size_t arcs);

/// Scales what the arcs within each cycle carry, as little as it can, until every member gets what it spends and passes
/// on. A cycle would otherwise multiply the gaps in a file's figures. It leaves `flow.through` as it is, which must not
/// count those arcs yet.
void balanceCycles(GraphFlow& flow, const CallGraph& graph, const GraphIndex& index);

} // namespace capview
