// Built as any program is, with nothing for the recorder.

#include "tests/app/recorder/programs/scenarios.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <initializer_list>

// Neither inlined, nor cloned, nor merged with one like it.
#ifdef __clang__
#define WHOLE FUNCTION
#else
#define WHOLE extern "C" __attribute__((noipa))
#endif

extern "C" {
long tiny(long), relative(long), branches(long), callsFirst(long), loops(long), loopsFromAfar(long), entered(long),
    enters(long), readsCarry(long), keepsRegisters(long);
}

namespace {

/// Enough that a path is timed at first, and only counted later.
constexpr long kMany = 100'000;

volatile long sink;
std::jmp_buf landing;

UNTIMED __attribute__((always_inline)) inline long nanoseconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

} // namespace

WHOLE long mayThrow(long number) {
    if (number % 1000 == 999)
        throw number;
    return number;
}

WHOLE void traps() {
    unsigned long sum = 0;
    for (long number = 0; number < kMany; ++number) {
        for (const auto function : {tiny, relative, branches, callsFirst, loops, loopsFromAfar, entered, enters,
                                    readsCarry, keepsRegisters}) {
            try {
                sum = sum * 31 + function(number);
            } catch (long thrown) {
                sum += thrown;
            }
        }
    }
    std::printf("%lu\n", sum);
}

WHOLE void leaf() {
    sink = sink + 1;
}

WHOLE void leaps(long number) {
    leaf();
    if (number % 3 == 0)
        std::longjmp(landing, 1);
    KEEP;
}

WHOLE void between(long number) {
    leaps(number);
    KEEP;
}

WHOLE void jumps() {
    static long number;
    for (; number < 3 * kMany; ++number) {
        if (setjmp(landing) == 0)
            between(number);
        leaf();
    }
    std::printf("%ld\n", sink);
}

WHOLE long odd(long number);
WHOLE long even(long number) {
    return number == 0 ? 1 : odd(number - 1);
}
WHOLE long odd(long number) {
    return number == 0 ? 0 : even(number - 1);
}

WHOLE void chains() {
    std::printf("%ld\n", even(20 * kMany));
    KEEP;
}

WHOLE const void* whoCalls() {
    return __builtin_return_address(0);
}
WHOLE const void* passesOn() {
    sink = 0;
    return whoCalls();
}
WHOLE void* findsNext(const char* name) {
    return dlsym(RTLD_NEXT, name);
}
WHOLE int depth() {
    void* frames[64];
    const int count = backtrace(frames, 64);
    KEEP;
    return count;
}

WHOLE void looksUp() {
    for (const void* caller : {whoCalls(), passesOn()}) {
        Dl_info place{};
        dladdr(caller, &place);
        std::printf("%s\n", place.dli_sname);
    }
    // The recorder comes after the program, and only the program finds it next.
    std::printf("%d\n", findsNext("StartCAP") == dlsym(RTLD_DEFAULT, "StartCAP"));
    std::printf("%d\n", depth());
    KEEP;
}

/// As a JIT's code does, it finds its own return address on the stack of what it calls.
WHOLE void generates() {
    // push %rbx; call *%rdi; mov -8(%rsp), %rax; pop %rbx; ret
    const unsigned char code[] = {0x53, 0xff, 0xd7, 0x48, 0x8b, 0x44, 0x24, 0xf8, 0x5b, 0xc3};
    void* page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::memcpy(page, code, sizeof code);
    for (int round = 0; round < 3; ++round)
        std::printf("%td\n", reinterpret_cast<char* (*)(void (*)())>(page)(leaf) - static_cast<char*>(page));
}

volatile long handled;
WHOLE void inHandler() {
    handled = handled + 1;
}
WHOLE void onTimer(int /*signal*/) {
    inHandler();
    KEEP;
}

WHOLE void interrupted() {
    std::signal(SIGALRM, onTimer);
    itimerval often{{0, 100}, {0, 100}};
    setitimer(ITIMER_REAL, &often, nullptr);
    long rounds = 0;
    for (; handled < 500; ++rounds)
        between(1);
    often = {};
    setitimer(ITIMER_REAL, &often, nullptr);
    std::printf("%ld %ld\n", rounds, handled);
}

WHOLE void* works(void* /*unused*/) {
    for (long number = 0; number < kMany; ++number)
        leaf();
    pthread_exit(nullptr);
}

WHOLE void spreads() {
    pthread_t threads[3];
    for (pthread_t& thread : threads)
        pthread_create(&thread, nullptr, works, nullptr);
    for (const pthread_t thread : threads)
        pthread_join(thread, nullptr);
    if (fork() == 0) {
        leaf();
        _exit(0);
    }
    wait(nullptr);
    std::puts("done");
}

WHOLE void computes() {
    for (const long end = nanoseconds(CLOCK_THREAD_CPUTIME_ID) + 200'000'000;
         nanoseconds(CLOCK_THREAD_CPUTIME_ID) < end;) {
        for (int step = 0; step < 100'000; ++step)
            sink = sink + 1;
    }
}
WHOLE void rests(long milliseconds) {
    sleepFor(milliseconds);
    KEEP;
}

WHOLE void phases() {
    computes();
    rests(200);
    KEEP;
}

/// Prints how long each call took by its own clock.
WHOLE void serves() {
    for (int request = 0; request < 100; ++request) {
        const long start = nanoseconds(CLOCK_MONOTONIC);
        rests(request % 40 == 39 ? 60 : 2);
        std::printf("%ld\n", nanoseconds(CLOCK_MONOTONIC) - start);
    }
}

WHOLE void* idles(void* /*unused*/) {
    rests(1500);
    return nullptr;
}

WHOLE void crowds() {
    pthread_t threads[300];
    for (pthread_t& thread : threads)
        pthread_create(&thread, nullptr, idles, nullptr);
    for (const pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

WHOLE void spins() {
    for (const long end = nanoseconds(CLOCK_MONOTONIC) + 12'000; nanoseconds(CLOCK_MONOTONIC) < end;) {
    }
}

WHOLE void spinsOften() {
    for (int round = 0; round < 2000; ++round)
        spins();
}

WHOLE void mostlyQuick(long number) {
    if (number >= 3 * kMany)
        rests(20);
    KEEP;
}

WHOLE void slowsDown() {
    for (long number = 0; number < 3 * kMany + 20; ++number)
        mostlyQuick(number);
}

WHOLE void right(int levels);
WHOLE void left(int levels) {
    if (levels > 0) {
        left(levels - 1);
        right(levels - 1);
    }
    KEEP;
}
WHOLE void right(int levels) {
    if (levels > 0) {
        right(levels - 1);
        left(levels - 1);
    }
    KEEP;
}

/// Every call has a path of its own.
WHOLE void branchesOut() {
    left(18);
    KEEP;
}

WHOLE void visits() {
    left(16);
    sleepFor(2);
    KEEP;
}

WHOLE void revisits() {
    for (int round = 0; round < 40; ++round)
        visits();
}

void showsSignals() {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    std::printf("%d %d\n", sigismember(&blocked, SIGINT), signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

int main(int /*count*/, char** arguments) {
    return runScenario({{"traps", traps},
                        {"jumps", jumps},
                        {"chains", chains},
                        {"looksUp", looksUp},
                        {"generates", generates},
                        {"interrupted", interrupted},
                        {"spreads", spreads},
                        {"phases", phases},
                        {"rests", [] { sleepFor(150); }},
                        {"showsSignals", showsSignals},
                        {"serves", serves},
                        {"crowds", crowds},
                        {"spinsOften", spinsOften},
                        {"slowsDown", slowsDown},
                        {"branchesOut", branchesOut},
                        {"revisits", revisits}},
                       arguments);
}
