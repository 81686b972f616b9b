// Calls into libraries, and prints everything that patching them could change. Linked in several ways.

#include "tests/app/recorder/programs/callee.h"
#include "tests/app/recorder/programs/scenarios.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csetjmp>
#include <cstdlib>

extern "C" int oldVersioned();
asm(".symver oldVersioned, versioned@ONE");

namespace {

std::jmp_buf landing;
ucontext_t mainContext;
ucontext_t fiberContext;

struct Witness {
    UNTIMED ~Witness() { std::puts("unwound"); }
};

[[gnu::target("avx")]] UNTIMED void passVectors() {
    const __m256d sum = addVectors(__m256d{1, 2, 3, 4}, __m256d{10, 20, 30, 40});
    std::printf("%g %g %g %g\n", sum[0], sum[1], sum[2], sum[3]);
}

/// Twice, since a first call takes another way through the recorder than later ones.
UNTIMED void passArguments() {
    for (int round = 0; round < 2; ++round) {
        Bulky bulky{};
        for (int i = 0; i < 200; ++i)
            bulky.values[i] = i + round;
        bulky = reversed(bulky);
        const TwoWords words = twoWords(round);
        std::printf("%ld %ld %ld %ld\n", bulky.values[0], bulky.values[199], words.first, words.second);
        std::printf("%ld %g %.20Lg %ld\n", sumOfTen(1, 2, 3, 4, 5, 6, 7, 8, 9, round),
                    sumOfDoubles(11, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1., 1.1), third(1), stackMisalignment());
        errno = EDOM;
        const int seen = swapErrno(ERANGE);
        std::printf("%d %d\n", seen, errno);
        if (__builtin_cpu_supports("avx"))
            passVectors();
    }
}

UNTIMED void printProtections() {
    std::FILE* maps = std::fopen("/proc/self/maps", "r");
    char line[5000];
    while (std::fgets(line, sizeof line, maps)) {
        char* rest = nullptr;
        const unsigned long start = std::strtoul(line, &rest, 16);
        const unsigned long end = std::strtoul(rest + 1, &rest, 16);
        // Page by page, since the kernel may list like pages apart.
        for (unsigned long page = start; page < end && std::strstr(line, "/caller_"); page += 4096)
            std::printf("%.5s\n", rest);
    }
    std::fclose(maps);
}

UNTIMED void bind() {
    // A program at a fixed address then stands in for this function, for its libraries too.
    asm volatile("" ::"r"(getppid));
    for (int round = 0; round < 2; ++round)
        std::printf("%d %d %d %d\n", dispatched(), oldVersioned(), versioned(), tailCalls() > 0);
    printProtections();
}

UNTIMED void comparePointers() {
    std::printf("%d %d\n", isPointedAt(pointedAt), pointedAt());
}

UNTIMED void* leaveThread(void* byCancel) {
    const Witness witness;
    if (byCancel) {
        pthread_cancel(pthread_self());
        callBack([]() UNTIMED { pause(); });
    }
    callBack([]() UNTIMED { pthread_exit(nullptr); });
    return nullptr;
}

} // namespace

FUNCTION UNTIMED void traced() {
    callBack([]() UNTIMED {
        void* frames[50];
        for (int i = 0, count = backtrace(frames, 50); i < count; ++i) {
            Dl_info place{};
            if (dladdr(frames[i], &place) && place.dli_sname)
                std::puts(place.dli_sname);
        }
    });
    KEEP;
}

namespace {

UNTIMED void unwind() {
    for (int round = 0; round < 2; ++round) {
        try {
            const Witness witness;
            callBack([]() UNTIMED { throwNumber(5); });
        } catch (int number) {
            std::printf("caught %d\n", number);
        }
        twoWords(0);
    }
    void* const ways[] = {nullptr, &landing};
    for (void* byCancel : ways) {
        pthread_t thread{};
        pthread_create(&thread, nullptr, leaveThread, byCancel);
        pthread_join(thread, nullptr);
    }
    traced();
}

[[gnu::noinline]] UNTIMED void callFromDeeper() {
    volatile char room[1000];
    room[0] = 0;
    twoWords(room[0]);
    KEEP;
}

UNTIMED void* resumeFiber(void* /*unused*/) {
    swapcontext(&mainContext, &fiberContext);
    return nullptr;
}

[[gnu::noinline]] UNTIMED void spawnChild() {
    if (vfork() == 0) // NOLINT(bugprone-unsafe-functions)
        _exit(9);
    int status = 0;
    wait(&status);
    std::printf("child %d\n", WEXITSTATUS(status));
}

UNTIMED void jump() {
    if (setjmp(landing) == 0)
        callBack([]() UNTIMED { std::longjmp(landing, 1); });
    callFromDeeper();
    spawnChild();

    // The fiber leaves in the middle of a patched call, and another thread finishes that.
    static char stack[1 << 16];
    getcontext(&fiberContext);
    fiberContext.uc_stack = {stack, 0, sizeof stack};
    fiberContext.uc_link = &mainContext;
    makecontext(
        &fiberContext,
        []() UNTIMED {
            callBack([]() UNTIMED { swapcontext(&fiberContext, &mainContext); });
            std::puts("fiber done");
        },
        0);
    resumeFiber(nullptr);
    pthread_t thread{};
    pthread_create(&thread, nullptr, resumeFiber, nullptr);
    pthread_join(thread, nullptr);
}

/// Both lookups depend on who asks: the plugin is only on this program's run path.
UNTIMED void load() {
    void* plugin = dlopen("libplugin_one.so", RTLD_LAZY);
    std::printf("%d %d\n", plugin != nullptr, dlsym(RTLD_NEXT, "third") != nullptr);
    reinterpret_cast<Callback>(dlsym(plugin, "entry"))();
}

} // namespace

FUNCTION void calledBack() {
    twoWords(1);
    KEEP;
}

FUNCTION void mixed() {
    for (int i = 0; i < 3; ++i) {
        callBack(calledBack);
        pointedAt();
    }
}

UNTIMED int main(int /*count*/, char** arguments) {
    return runScenario({{"arguments", passArguments},
                        {"binding", bind},
                        {"pointers", comparePointers},
                        {"unwinding", unwind},
                        {"jumps", jump},
                        {"loading", load},
                        {"mixed", mixed}},
                       arguments);
}
