#include <cstdio>

extern "C" double scaled(double x, long a, long b, long c, long d, long e, long f, long g);

int main() {
    for (long i = 0; i < 3; ++i)
        std::printf("%g\n", scaled(1.5, i, 0, 0, 0, 0, 10, 100));
}
