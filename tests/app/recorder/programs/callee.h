#pragma once

#include <immintrin.h>

struct Bulky {
    long values[200];
};

struct TwoWords {
    long first, second;
};

using Callback = void (*)();

extern "C" {
long sumOfTen(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j);
double sumOfDoubles(int count, ...);
Bulky reversed(Bulky bulky);
TwoWords twoWords(long value);
long double third(long double value);
[[gnu::target("avx")]] __m256d addVectors(__m256d left, __m256d right);
int swapErrno(int value);
long stackMisalignment();

int dispatched();
int versioned();
int pointedAt();
bool isPointedAt(int (*function)());
int tailCalls();

void callBack(Callback callback);
void throwNumber(int number);
}
