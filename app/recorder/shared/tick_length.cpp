#include "app/recorder/shared/tick_length.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <limits>

namespace capview::recorder {
namespace {

/// One moment on both clocks.
struct Anchor {
    Ticks ticks;
    Ticks nanoseconds;
};

Anchor readAnchor() {
    // The tightest of a few tries, since the thread can lose its processor between two readings.
    Anchor anchor{};
    Ticks tightest = std::numeric_limits<Ticks>::max();
    for (int attempt = 0; attempt < 16; ++attempt) {
        const Ticks before = readClock(Clock::Counter);
        const Ticks time = readClock(Clock::Monotonic);
        const Ticks gap = readClock(Clock::Counter) - before;
        if (gap < tightest) {
            tightest = gap;
            anchor = {before + gap / 2, time};
        }
    }
    return anchor;
}

double measure() {
    std::array<double, 3> lengths{};
    for (double& length : lengths) {
        const Anchor start = readAnchor();
        const timespec pause{.tv_nsec = 700'000};
        syscall(SYS_nanosleep, &pause, nullptr);
        const Anchor end = readAnchor();
        length =
            static_cast<double>(end.nanoseconds - start.nanoseconds) / static_cast<double>(end.ticks - start.ticks);
    }
    std::ranges::sort(lengths);
    return lengths[1];
}

} // namespace

double nanosecondsPerTick(Clock clock) {
    static constinit std::atomic<double> measured = 0;
    if (clock == Clock::Monotonic)
        return 1;
    if (measured == 0)
        measured = measure();
    return measured;
}

} // namespace capview::recorder
