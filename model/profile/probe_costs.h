#pragma once

#include "model/profile/profile.h"

namespace capview {

/// What the recorder added to one call, in nanoseconds, and has taken off again. Zero if there was none.
struct ProbeCosts {
    double timed = 0, counted = 0;
};

/// From the dump's fact `Probe cost`, whose numbers are those of a compiled call, a patched one and a counted one.
ProbeCosts probeCostsOf(const Dump& dump);

} // namespace capview
