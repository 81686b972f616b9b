// Ways for threads and processes to begin and end, and to be controlled meanwhile.

#include "app/recorder/include/capview/cap.h"
#include "tests/app/recorder/programs/scenarios.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

// So that the program also runs where the library is only preloaded.
#pragma weak StartCAP
#pragma weak StopCAP
#pragma weak DumpCAP

namespace {

char** arguments;
sem_t arrived;
sem_t released;

} // namespace

FUNCTION void before() {
    KEEP;
}

FUNCTION void between() {
    KEEP;
}

FUNCTION void after() {
    KEEP;
}

FUNCTION void aFunctionWithARatherLongName() {
    KEEP;
}

FUNCTION void simple() {
    aFunctionWithARatherLongName();
    std::puts("done");
}

FUNCTION void nap(long milliseconds) {
    sleepFor(milliseconds);
}

/// Prints how long each call took as seen from outside, in nanoseconds.
FUNCTION void naps() {
    const long lengths[] = {40, 10, 20};
    for (const long milliseconds : lengths) {
        timespec start{};
        timespec end{};
        clock_gettime(CLOCK_MONOTONIC, &start);
        nap(milliseconds);
        clock_gettime(CLOCK_MONOTONIC, &end);
        std::printf("%ld\n", (end.tv_sec - start.tv_sec) * 1'000'000'000 + end.tv_nsec - start.tv_nsec);
    }
}

FUNCTION void block() {
    sem_post(&arrived);
    sem_wait(&released);
}

FUNCTION void quit() {
    pthread_exit(nullptr);
}

FUNCTION void cleanUp(void* /*value*/) {
    KEEP;
}

FUNCTION void* worker(void* name) {
    const char kind = *static_cast<char*>(name);
    for (int i = 0; i < 300'000; ++i)
        before();
    pthread_setname_np(pthread_self(), static_cast<char*>(name));
    if (kind == 'r') {
        pthread_key_t key{};
        pthread_key_create(&key, cleanUp);
        pthread_setspecific(key, name);
    } else {
        kind == 'q' ? quit() : block();
    }
    return nullptr;
}

UNTIMED pthread_t spawn(void* (*function)(void*), const char* name) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, function, const_cast<char*>(name));
    return thread;
}

FUNCTION void threads() {
    const pthread_t ending[] = {spawn(worker, "returns"), spawn(worker, "quits"), spawn(worker, "cancelled")};
    spawn(worker, "outlives");
    sem_wait(&arrived);
    sem_wait(&arrived);
    pthread_cancel(ending[2]);
    for (const pthread_t thread : ending)
        pthread_join(thread, nullptr);
}

FUNCTION void split(bool withHandlers) {
    const long child = withHandlers ? fork() : syscall(SYS_fork);
    if (child == 0) {
        between();
        std::exit(0);
    }
    wait(nullptr);
}

FUNCTION void forks() {
    before();
    split(true);
    split(false);
    after();
}

FUNCTION void execs() {
    before();
    execl(arguments[0], arguments[0], "simple", nullptr);
}

FUNCTION void wanders() {
    if (chdir("/") == 0)
        after();
}

/// Ends as the second argument says: by a signal's number, or with status 7 by `_exit`.
FUNCTION void dies() {
    before();
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    if (const long signal = std::strtol(arguments[2], nullptr, 10))
        std::raise(static_cast<int>(signal));
    _exit(7);
}

/// The child goes on until its input ends.
FUNCTION void daemonises() {
    int ready[2];
    if (pipe(ready) != 0)
        return;
    if (fork() == 0) {
        before();
        close(ready[1]);
        while (std::getchar() != EOF) {
        }
        after();
        return;
    }
    close(ready[1]);
    char nothing = 0;
    std::printf("%zd\n", read(ready[0], &nothing, 1));
}

/// Calls `between` for each line of input, and answers with its process id.
FUNCTION void serves() {
    for (int letter = '\n'; letter != EOF; letter = std::getchar()) {
        if (letter == '\n') {
            between();
            std::printf("%d\n", getpid());
        }
    }
}

FUNCTION void stubborn() {
    std::signal(SIGTERM, SIG_IGN);
    before();
    std::puts("waiting");
    sleepFor(300'000);
}

FUNCTION void* waiter(void* /*name*/) {
    before();
    block();
    return nullptr;
}

FUNCTION void controls() {
    before();
    nap(1);
    StopCAP();
    // It enters its call while recording is off, and makes none after the restart.
    spawn(waiter, "");
    sem_wait(&arrived);
    StartCAP();
    between();
    between();
    DumpCAP();
    before();
    StartCAP();
    after();
    StopCAP();
    before();
}

FUNCTION void right(int depth);

FUNCTION void left(int depth) {
    if (depth > 1) {
        left(depth - 1);
        right(depth - 1);
    }
    KEEP;
}

FUNCTION void right(int depth) {
    if (depth > 1) {
        left(depth - 1);
        right(depth - 1);
    }
    KEEP;
}

/// 4,096 calls, itself included, each on a path of its own.
FUNCTION void branches() {
    left(12);
    std::puts("done");
}

FUNCTION void reopens() {
    if (std::freopen("data", "w", stderr))
        branches();
}

FUNCTION void dive(long depth) {
    if (depth > 1)
        dive(depth - 1);
    else
        between();
    KEEP;
}

FUNCTION void* diver(void* depth) {
    dive(std::strtol(static_cast<char*>(depth), nullptr, 10));
    after();
    return nullptr;
}

UNTIMED void dives() {
    pthread_attr_t attributes{};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 20);
    pthread_t thread{};
    pthread_create(&thread, &attributes, diver, arguments[2]);
    pthread_join(thread, nullptr);
}

/// Loads, calls and unloads each library named, which mostly puts them at one address.
FUNCTION void plugins() {
    for (char** path = arguments + 2; *path; ++path) {
        void* library = dlopen(*path, RTLD_LAZY);
        if (!library)
            std::abort();
        void* entry = dlsym(library, "entry");
        reinterpret_cast<void (*)()>(entry)();
        std::printf("%p\n", entry);
        dlclose(library);
    }
    if (chdir("/") != 0)
        std::abort();
}

UNTIMED int main(int /*count*/, char** words) {
    arguments = words;
    sem_init(&arrived, 0, 0);
    sem_init(&released, 0, 0);
    return runScenario({{"simple", simple},
                        {"naps", naps},
                        {"threads", threads},
                        {"forks", forks},
                        {"execs", execs},
                        {"wanders", wanders},
                        {"dies", dies},
                        {"daemonises", daemonises},
                        {"serves", serves},
                        {"stubborn", stubborn},
                        {"controls", controls},
                        {"branches", branches},
                        {"reopens", reopens},
                        {"dives", dives},
                        {"plugins", plugins}},
                       words);
}
