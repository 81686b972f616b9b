#pragma once

#include "app/recorder/library/thread.h"

namespace capview::recorder {

/// Measures what the probes cost the calling thread just now, by timing empty functions through the real ones.
///
/// It is done again every few milliseconds of probing. The cost can change by half with the processor's speed and its
/// neighbours' load, and one unlucky measurement, taken off millions of calls, would wipe a hot spot from the profile.
void calibrate(Thread& thread);

} // namespace capview::recorder
