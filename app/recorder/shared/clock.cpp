#include "app/recorder/shared/clock.h"

#include "app/recorder/shared/files.h"
#include "app/recorder/shared/x86_64/counter.h"

#include <dlfcn.h>

#include <ctime>

namespace capview::recorder {
namespace {

constinit decltype(&clock_gettime) getTime = clock_gettime;
constinit Ticks monotonicShift = 0;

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
    return toNanoseconds(time) + monotonicShift;
}

void alignMonotonicClock(Ticks asked, Ticks theirs) {
    if (const Ticks now = readClock(Clock::Monotonic); theirs < asked || theirs > now)
        monotonicShift += theirs - now;
}

} // namespace capview::recorder
