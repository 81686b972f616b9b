// A program under AddressSanitizer, which by default refuses to start if any library is preloaded.

#include <cstdio>

#ifdef OWN_DEFAULTS
extern "C" const char* __asan_default_options() {
    return "detect_leaks=0";
}
#endif

int main() {
    std::puts("done");
}
