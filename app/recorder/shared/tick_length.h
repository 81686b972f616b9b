#pragma once

#include "app/recorder/shared/clock.h"

namespace capview::recorder {

/// Measured once, in this process alone and over short spans: another process may live in another time namespace, and
/// over a long span the machine may have been suspended, which stops one clock and not the other.
double nanosecondsPerTick(Clock clock);

} // namespace capview::recorder
