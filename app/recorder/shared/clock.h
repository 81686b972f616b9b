#pragma once

#include <cstdint>

namespace capview::recorder {

using Ticks = std::int64_t;

enum class Clock : std::uint32_t { Counter, Monotonic };

/// One moment on both clocks. Two of them give the length of a tick.
struct ClockAnchor {
    Ticks ticks;
    std::int64_t nanoseconds;
};

/// The processor's counter where the kernel trusts it, unless `CAP_CLOCK=monotonic` is set.
Clock chooseClock();
Ticks readClock(Clock clock);
ClockAnchor readAnchor(Clock clock);
double nanosecondsPerTick(Clock clock, const ClockAnchor& since);

} // namespace capview::recorder
