// The library whose functions `caller` imports.

#include "tests/app/recorder/programs/callee.h"

#include "tests/app/recorder/programs/scenarios.h"

#include <unistd.h>

#include <cerrno>
#include <cstdarg>

extern "C" {

long sumOfTen(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

double sumOfDoubles(int count, ...) {
    va_list values;
    va_start(values, count);
    double sum = 0;
    for (int i = 1; i <= count; ++i)
        sum += i * va_arg(values, double);
    va_end(values);
    return sum;
}

Bulky reversed(Bulky bulky) {
    Bulky result{};
    for (int i = 0; i < 200; ++i)
        result.values[i] = bulky.values[199 - i];
    return result;
}

TwoWords twoWords(long value) {
    return {value + 1, value + 2};
}

long double third(long double value) {
    return value / 3;
}

[[gnu::target("avx")]] __m256d addVectors(__m256d left, __m256d right) {
    return left + right;
}

int swapErrno(int value) {
    const int before = errno;
    errno = value;
    return before;
}

long stackMisalignment() {
    return reinterpret_cast<long>(__builtin_frame_address(0)) % 16;
}

UNTIMED static int chosen() {
    return 42;
}

[[gnu::used]] UNTIMED static auto choose() {
    return chosen;
}

[[gnu::ifunc("choose")]] int dispatched();

int versionOne() {
    return 1;
}

int versionTwo() {
    return 2;
}

int pointedAt() {
    return 3;
}

bool isPointedAt(int (*function)()) {
    return function == pointedAt;
}

int tailCalls() {
    return getppid();
}

void callBack(Callback callback) {
    callback();
    KEEP;
}

void throwNumber(int number) {
    throw number;
}

} // extern "C"

asm(".symver versionOne, versioned@ONE\n"
    ".symver versionTwo, versioned@@TWO");
