#pragma once

// The programs here are recorded by the tests. They keep clear of the standard library's inline functions, so that
// their call trees hold just what is written, and their functions have C names, so that the trees are easy to spell.

#include <cstdio>
#include <cstring>
#include <ctime>

#define UNTIMED __attribute__((no_instrument_function))
#define FUNCTION extern "C" __attribute__((noinline))

struct Scenario {
    const char* name;
    void (*run)();
};

/// Runs the scenario that the program's first argument names.
template <int Count>
UNTIMED int runScenario(const Scenario (&scenarios)[Count], char** arguments) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const Scenario& scenario : scenarios) {
        if (arguments[1] && std::strcmp(arguments[1], scenario.name) == 0) {
            scenario.run();
            return 0;
        }
    }
    return 2;
}

/// Keeps the compiler from removing, merging or tail-calling what comes before.
#define KEEP asm volatile("" ::: "memory")

UNTIMED inline void sleepFor(long milliseconds) {
    timespec time{milliseconds / 1000, milliseconds % 1000 * 1'000'000};
    while (nanosleep(&time, &time) != 0) {
    }
}
