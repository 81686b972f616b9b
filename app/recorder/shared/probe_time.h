#pragma once

#include "app/recorder/shared/clock.h"

#include <algorithm>
#include <cstdint>

/// How the probes of calls that were only counted come off a time. No clock measures them; samples find them at work.
namespace capview::recorder {

/// A probe slows the program for longer than it shows that it runs: it must get there first, and it takes room in the
/// caches and predictors. On the programs of bench_as_built that comes to this share of the time that is seen.
constexpr int kUnseenPercent = 32;
/// However the samples fall, this share of a time is left to the program.
constexpr int kLeastLeftPercent = 10;

/// The unit in which the observer tells a thread how long it has been seen in probes. 32 bits of it last a day.
constexpr Ticks kSeenUnit = 1 << 16;

constexpr Ticks probeTimeOf(std::uint32_t seen) {
    return seen * kSeenUnit * (100 + kUnseenPercent) / 100;
}

/// About as long as ten samples take.
constexpr Ticks kFewSamples = 1 << 22;

/// `time * part / whole` without an overflow, and without the floating point that probes must leave alone.
constexpr Ticks scaled(Ticks time, Ticks part, Ticks whole) {
    constexpr Ticks kSteps = 1 << 10;
    return time * (kSteps * part / whole) / kSteps;
}

/// The length of one call. Within a short one few samples fall, so what its probes are `expected` to cost says more.
constexpr Ticks withoutProbes(Ticks length, Ticks sampled, Ticks expected) {
    const Ticks inProbes = expected + scaled(sampled - expected, length, length + kFewSamples);
    return std::max(length - inProbes, length * kLeastLeftPercent / 100 + 1);
}

} // namespace capview::recorder
