#pragma once

#include "app/recorder/shared/snapshot.h"

namespace capview::recorder {

/// Gives each row its total from the clock's readings and the samples together, with the probes' time taken off.
///
/// A row that was timed keeps its total, less the probes within it. What is not accounted for by timed rows below it is
/// shared out, by their samples, between itself and the rows that were only counted.
void estimateTimes(Snapshot& snapshot, const ProbeCosts& costs);

/// Splits each row's own time into computing and waiting.
void estimateWaiting(Snapshot& snapshot);

} // namespace capview::recorder
