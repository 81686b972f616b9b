// What programs do to themselves and to their children, which the recorder must neither hinder nor lose sight of.

#include "tests/app/recorder/programs/scenarios.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace {

char** arguments;
volatile std::sig_atomic_t signalCount = 0;

UNTIMED long argument(int index) {
    return std::strtol(arguments[index], nullptr, 10);
}

UNTIMED void require(bool condition) {
    if (!condition)
        std::abort();
}

UNTIMED void awaitEndOfInput(int descriptor) {
    char byte = 0;
    while (read(descriptor, &byte, 1) > 0) {
    }
}

UNTIMED void limit(int resource, rlim_t value) {
    const rlimit both{value, value};
    require(setrlimit(resource, &both) == 0);
}

UNTIMED void runThread(void* (*function)(void*), std::size_t stackSize) {
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackSize);
    pthread_t thread{};
    require(pthread_create(&thread, &attributes, function, nullptr) == 0);
    pthread_join(thread, nullptr);
}

} // namespace

FUNCTION void work() {
    KEEP;
}

/// Leaves its session, lets go of its output, works once its input has ended, and ends without exit handlers.
FUNCTION void daemonises() {
    if (fork() != 0)
        return;
    setsid();
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    awaitEndOfInput(STDIN_FILENO);
    for (long count = argument(2); count > 0; --count)
        work();
    _exit(0);
}

/// Has so many children alive at once, and prints how many pieces of System V memory they made.
FUNCTION void crowds() {
    int hold[2];
    int ready[2];
    require(pipe(hold) == 0 && pipe(ready) == 0);
    for (long count = argument(2); count > 0; --count) {
        if (fork() == 0) {
            work();
            close(hold[1]);
            close(ready[1]);
            awaitEndOfInput(hold[0]);
            _exit(0);
        }
    }
    close(ready[1]);
    awaitEndOfInput(ready[0]);
    int pieces = 0;
    std::FILE* list = std::fopen("/proc/sysvipc/shm", "r");
    for (char line[512]; list && std::fgets(line, sizeof line, list);) {
        int creator = 0;
        pieces += std::sscanf(line, "%*s %*s %*s %*s %d", &creator) == 1 && getpgid(creator) == getpgrp();
    }
    std::printf("%d\n", pieces);
    close(hold[1]);
    while (wait(nullptr) > 0) {
    }
}

/// Confines itself as the argument says, and then has a child work.
FUNCTION void confines() {
    const char kind = *arguments[2];
    if (kind == 'u')
        require(setuid(65534) == 0);
    else if (kind == 'r')
        require(chroot(".") == 0);
    else
        limit(kind == 'f' ? RLIMIT_FSIZE : RLIMIT_NOFILE, argument(3));
    if (fork() == 0) {
        work();
        _exit(0);
    }
    int status = 0;
    require(wait(&status) > 0 && status == 0);
}

FUNCTION void* rest(void* /*unused*/) {
    work();
    awaitEndOfInput(STDIN_FILENO);
    pause();
    return nullptr;
}

/// Rations its address space when it is under way, and then uses most of it.
FUNCTION void rations() {
    limit(RLIMIT_AS, 128 << 20);
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    for (int count = 0; count < 50; ++count) {
        pthread_t thread{};
        require(pthread_create(&thread, &attributes, rest, nullptr) == 0);
    }
    sleepFor(50);
    void* volatile most = std::malloc(90 << 20);
    require(most != nullptr);
    std::free(most);
}

FUNCTION void atTheBrink() {
    work();
    getppid();
}

/// Leaves a kilobyte of its stack.
UNTIMED void* fillStack(void* /*unused*/) {
    pthread_attr_t attributes{};
    pthread_getattr_np(pthread_self(), &attributes);
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    void* volatile filler = __builtin_alloca(reinterpret_cast<char*>(&size) - static_cast<char*>(lowest) - 1024);
    for (int count = 0; count < 10'000; ++count)
        atTheBrink();
    return filler;
}

UNTIMED void fillsItsStack() {
    runThread(fillStack, 32 << 10);
}

FUNCTION void* serve(void* /*unused*/) {
    work();
    return nullptr;
}

UNTIMED void churns() {
    for (long count = argument(2); count > 0; --count)
        runThread(serve, 64 << 10);
}

/// Counts SIGRTMIN, which is queued and so never merges, until SIGRTMIN + 1 has come.
FUNCTION void counts() {
    static volatile std::sig_atomic_t isDone = 0;
    std::signal(SIGRTMIN, [](int) { signalCount = signalCount + 1; });
    std::signal(SIGRTMIN + 1, [](int) { isDone = 1; });
    if (arguments[2])
        setpgid(0, 0);
    std::puts("ready");
    while (!isDone)
        sleepFor(1);
    std::printf("%d\n", static_cast<int>(signalCount));
}

FUNCTION void batch() {
    for (int count = 0; count < 8000; ++count)
        work();
}

FUNCTION void batches() {
    for (int count = 0; count < 200; ++count)
        batch();
}

/// Loads each library named, bound to its own dependencies first, and calls it as often as its place in the list.
FUNCTION void bindsDeep() {
    for (int index = 2; arguments[index]; ++index) {
        void* library = dlopen(arguments[index], RTLD_LAZY | RTLD_DEEPBIND);
        require(library != nullptr);
        for (int count = 1; count < index; ++count)
            reinterpret_cast<void (*)()>(dlsym(library, "entry"))();
    }
}

FUNCTION void isolates() {
    require(dlmopen(LM_ID_NEWLM, arguments[2], RTLD_NOW) != nullptr);
}

void callOtherTwin();

[[gnu::noinline]] static void twin() {
    KEEP;
}

FUNCTION void twins() {
    callOtherTwin();
    twin();
    twin();
}

UNTIMED int main(int /*count*/, char** words) {
    arguments = words;
    return runScenario({{"daemonises", daemonises},
                        {"crowds", crowds},
                        {"confines", confines},
                        {"rations", rations},
                        {"fillsItsStack", fillsItsStack},
                        {"churns", churns},
                        {"counts", counts},
                        {"batches", batches},
                        {"bindsDeep", bindsDeep},
                        {"isolates", isolates},
                        {"twins", twins}},
                       words);
}
