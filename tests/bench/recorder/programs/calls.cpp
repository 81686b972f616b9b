// Makes calls in the pattern that its argument names, and prints one figure. It keeps clear of the standard library's
// inline functions, which would be timed too.

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <utility>

#define UNTIMED __attribute__((no_instrument_function))
#define TIMED __attribute__((noinline))

extern "C" int imported(int value);

namespace {

constexpr int kRounds = 20;
constexpr int kCalls = 10'000;
constexpr int kCallees = 1000;

using Function = int (*)(int);

template <int N>
TIMED int leaf(int value) {
    asm volatile("");
    return value + N;
}

template <typename Numbers>
struct Leaves;
template <int... N>
struct Leaves<std::integer_sequence<int, N...>> {
    static constexpr Function kAll[] = {leaf<N>...};
};

TIMED int same(int value) {
    for (int call = 0; call < kCalls; ++call)
        value = leaf<1>(value);
    return value;
}

TIMED int alternating(int value) {
    for (int call = 0; call < kCalls; call += 4)
        value = leaf<4>(leaf<3>(leaf<2>(leaf<1>(value))));
    return value;
}

TIMED int wide(int value) {
    for (int call = 0; call < kCalls; ++call)
        value = Leaves<std::make_integer_sequence<int, kCallees>>::kAll[call % kCallees](value);
    return value;
}

TIMED int imports(int value) {
    for (int call = 0; call < kCalls; ++call)
        value = imported(value);
    return value;
}

UNTIMED double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

/// Nanoseconds per call in the quickest round.
UNTIMED double timePerCall(Function round) {
    double best = 1e18;
    for (int number = 0; number < kRounds; ++number) {
        const double start = now();
        round(number);
        const double time = now() - start;
        best = time < best ? time : best;
    }
    return best / kCalls;
}

struct Pair {
    pthread_barrier_t barrier;
    double times[2][2 * kRounds];
};

UNTIMED void runBeside(Pair& pair, double* times) {
    for (int number = 0; number < kRounds; ++number) {
        pthread_barrier_wait(&pair.barrier);
        times[2 * number] = now();
        for (int repeat = 0; repeat < 4; ++repeat)
            same(number);
        times[2 * number + 1] = now();
    }
}

UNTIMED void* runSecond(void* pair) {
    runBeside(*static_cast<Pair*>(pair), static_cast<Pair*>(pair)->times[1]);
    return nullptr;
}

/// From the first thread's start to the last one's end, so a round counts as quick only if both ran at once.
UNTIMED double twoThreads() {
    Pair pair{};
    pthread_barrier_init(&pair.barrier, nullptr, 2);
    pthread_t second{};
    pthread_create(&second, nullptr, runSecond, &pair);
    runBeside(pair, pair.times[0]);
    pthread_join(second, nullptr);
    double best = 1e18;
    for (int start = 0; start < 2 * kRounds; start += 2) {
        const double time = __builtin_fmax(pair.times[0][start + 1], pair.times[1][start + 1]) -
                            __builtin_fmin(pair.times[0][start], pair.times[1][start]);
        best = time < best ? time : best;
    }
    return best / (4 * kCalls);
}

template <int Side>
TIMED void branch(int depth) {
    asm volatile("");
    if (depth > 1) {
        branch<0>(depth - 1);
        branch<1>(depth - 1);
    }
}

UNTIMED double residentBytes() {
    long size = 0;
    long resident = 0;
    std::FILE* file = std::fopen("/proc/self/statm", "r");
    if (!file || std::fscanf(file, "%ld %ld", &size, &resident) != 2)
        std::abort();
    std::fclose(file);
    return 4096.0 * static_cast<double>(resident);
}

/// Just past a power of two, where the index is at its emptiest.
UNTIMED double bytesPerPath() {
    constexpr int kDepth = 17;
    const double before = residentBytes();
    branch<0>(kDepth);
    branch<1>(4);
    return (residentBytes() - before) / ((1 << kDepth) + 14);
}

/// A chain of dependent steps, whose time depends on nothing but the processor's speed.
UNTIMED TIMED unsigned long work(unsigned long value, int steps) {
    for (int step = 0; step < steps; ++step) {
        value *= 3;
        asm volatile("imul %0, %0" : "+r"(value));
    }
    return value;
}

TIMED unsigned long measured(unsigned long value, int steps) {
    return work(value, steps);
}

/// Calls `measured`, and returns the true time of a call: that of the same work without hooks, done in between.
UNTIMED double trueTime(int steps) {
    const int calls = 20'000 / steps + 1;
    unsigned long value = 1;
    double total = 0;
    for (int round = 0; round < kRounds; ++round) {
        for (int call = 0; call < calls; ++call)
            value = measured(value, steps);
        const double start = now();
        for (int call = 0; call < calls; ++call)
            value = work(value, steps);
        total += now() - start;
    }
    return total / (calls * kRounds);
}

UNTIMED double figureFor(const char* name) {
    const struct {
        const char* name;
        Function round;
    } patterns[] = {{"same", same}, {"alternating", alternating}, {"wide", wide}, {"imports", imports}};
    for (const auto& pattern : patterns) {
        if (std::strcmp(name, pattern.name) == 0)
            return timePerCall(pattern.round);
    }
    if (std::strcmp(name, "threads") == 0)
        return twoThreads();
    return std::strcmp(name, "memory") == 0 ? bytesPerPath()
                                            : trueTime(static_cast<int>(std::strtol(name, nullptr, 10)));
}

} // namespace

UNTIMED int main(int argc, char** argv) {
    if (argc != 2)
        return 2;
    std::printf("%f\n", figureFor(argv[1]));
}
