#include "app/recorder/shared/clock.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/x86_64/counter.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <limits>

namespace capview::recorder {
namespace {

constinit decltype(&clock_gettime) getTime = clock_gettime;

std::int64_t toNanoseconds(const timespec& time) {
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

} // namespace

Clock chooseClock() {
    // A program may bring its own clock_gettime, which could be timed itself or tell a false time.
    if (void* next = dlsym(RTLD_NEXT, "clock_gettime"))
        getTime = reinterpret_cast<decltype(getTime)>(next);
    else
        dlerror();
    if (environmentValue("CAP_CLOCK") == "monotonic")
        return Clock::Monotonic;
    // The kernel takes a counter off this list when it finds that it drifts, stops, or differs between processors.
    const auto sources = readFile("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    const bool trusted = sources && (' ' + *sources).find(' ' + std::string(kCounterName) + ' ') != std::string::npos;
    return trusted ? Clock::Counter : Clock::Monotonic;
}

Ticks readClock(Clock clock) {
    if (clock == Clock::Counter)
        return readCounter();
    timespec time{};
    getTime(CLOCK_MONOTONIC, &time);
    return toNanoseconds(time);
}

ClockAnchor readAnchor(Clock clock) {
    // The tightest of a few tries, since the thread can lose its processor between two readings.
    ClockAnchor anchor{};
    Ticks tightest = std::numeric_limits<Ticks>::max();
    for (int attempt = 0; attempt < 5; ++attempt) {
        timespec time{};
        const Ticks before = readClock(clock);
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
        const Ticks gap = readClock(clock) - before;
        if (gap < tightest) {
            tightest = gap;
            anchor = {before + gap / 2, toNanoseconds(time)};
        }
    }
    return anchor;
}

double nanosecondsPerTick(Clock clock, const ClockAnchor& since) {
    if (clock == Clock::Monotonic)
        return 1;
    const ClockAnchor now = readAnchor(clock);
    return static_cast<double>(now.nanoseconds - since.nanoseconds) / static_cast<double>(now.ticks - since.ticks);
}

} // namespace capview::recorder
