// Ways for calls to nest, and to end without saying so. Built by each compiler, with and without optimisation.

#include "tests/app/recorder/programs/scenarios.h"

#include <alloca.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>

namespace {

sigjmp_buf landing;
volatile bool byJump = false;
volatile long handled = 0;
ucontext_t mainContext;
ucontext_t fiberContext;

} // namespace

FUNCTION void leaf() {
    KEEP;
}

extern "C" {
__attribute__((noinline)) static void hidden() {
    leaf();
}

__attribute__((always_inline)) static inline void inlined() {
    leaf();
}
}

FUNCTION void roomy() {
    volatile char buffer[5000];
    buffer[0] = 0;
    buffer[sizeof buffer - 1] = buffer[0];
}

FUNCTION void growing(int size) {
    *static_cast<volatile char*>(alloca(size)) = 0;
    inlined();
    leaf();
}

FUNCTION void manyArguments(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    asm volatile("" ::"r"(a + b + c + d + e + f + g + h + i));
    leaf();
}

FUNCTION int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

FUNCTION int compare(const void* left, const void* right) {
    return *static_cast<const int*>(left) - *static_cast<const int*>(right);
}

FUNCTION void plain() {
    for (int i = 0; i < 3; ++i) {
        hidden();
        manyArguments(i, 2, 3, 4, 5, 6, 7, 8, 9);
        inlined();
        growing(100 + i * 5000);
        roomy();
    }
    int pair[] = {2, 1};
    std::qsort(pair, 2, sizeof(int), compare);
    std::printf("%d\n", fibonacci(pair[1] + 2));
}

FUNCTION void escape() {
    if (byJump)
        siglongjmp(landing, 1);
    throw 1;
}

// Runs `call`, which may end by `escape`.
#define GUARDED(call)                                                                                                  \
    try {                                                                                                              \
        if (sigsetjmp(landing, 0) == 0)                                                                                \
            (call);                                                                                                    \
    } catch (int) {                                                                                                    \
        KEEP;                                                                                                          \
    }

/// A counter that lives through a jump must be volatile.
UNTIMED inline void next(volatile int& counter) {
    counter = counter + 1;
}

FUNCTION void middle() {
    escape();
    KEEP;
}

FUNCTION void other() {
    escape();
    KEEP;
}

/// The call at depth 2 catches what the innermost one throws, and then recurses again from the same place.
FUNCTION void recurse(int depth, bool fails) {
    if (depth == 0 && fails)
        escape();
    if (depth == 2) {
        for (volatile int attempt = 0; attempt < 2; next(attempt))
            GUARDED(recurse(depth - 1, attempt == 0))
        leaf();
    } else if (depth > 0) {
        recurse(depth - 1, fails);
    }
    KEEP;
}

FUNCTION void unwinding() {
    for (volatile int i = 0; i < 3; next(i)) {
        GUARDED(middle())
        roomy();
    }
    void (*const volatile functions[])() = {middle, other, middle, other};
    for (volatile int i = 0; i < 4; next(i))
        GUARDED(functions[i]())
    recurse(3, true);
    leaf();
}

UNTIMED void jumping() {
    byJump = true;
    unwinding();
}

FUNCTION void inHandler() {
    handled = handled + 1;
}

FUNCTION void handler(int /*signal*/) {
    inHandler();
    if (byJump)
        siglongjmp(landing, 1);
}

UNTIMED void handle(int signal, int flags) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(signal, &action, nullptr);
}

/// Nearly all the time goes into the hooks, so that is where the signals land.
FUNCTION void interrupted() {
    handle(SIGALRM, 0);
    const itimerval often{{0, 100}, {0, 100}};
    setitimer(ITIMER_REAL, &often, nullptr);
    long calls = 0;
    for (; handled < 1000; ++calls)
        hidden();
    std::signal(SIGALRM, SIG_IGN);
    std::printf("%ld %ld\n", calls, handled);
}

FUNCTION void signalled() {
    std::raise(SIGUSR1);
    leaf();
}

FUNCTION void belowSignalStack() {
    signalled();
    signalled();
    byJump = true;
    if (sigsetjmp(landing, 1) == 0)
        signalled();
    leaf();
}

UNTIMED void signalStack() {
    char memory[100'000];
    const stack_t stack{memory, 0, sizeof memory};
    sigaltstack(&stack, nullptr);
    handle(SIGUSR1, SA_ONSTACK);
    belowSignalStack();
    KEEP;
}

FUNCTION void yield() {
    swapcontext(&fiberContext, &mainContext);
}

FUNCTION void fiber() {
    for (int step = 0;; ++step) {
        leaf();
        std::printf("fiber %d\n", step);
        yield();
    }
}

FUNCTION void resume() {
    swapcontext(&mainContext, &fiberContext);
}

FUNCTION void fibers() {
    constexpr int kSize = 1 << 16;
    void* stack = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    getcontext(&fiberContext);
    fiberContext.uc_stack = {stack, 0, kSize};
    makecontext(&fiberContext, fiber, 0);
    for (int step = 0; step < 3; ++step)
        resume();
    munmap(stack, kSize);
    hidden();
}

UNTIMED int main(int /*count*/, char** arguments) {
    return runScenario({{"plain", plain},
                        {"throwing", unwinding},
                        {"jumping", jumping},
                        {"interrupted", interrupted},
                        {"signal-stack", signalStack},
                        {"fibers", fibers}},
                       arguments);
}
