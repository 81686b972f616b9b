// Built twice, with names of one length for HELPER, so that the two libraries have the same layout.

#include "tests/app/recorder/programs/scenarios.h"

#include <unistd.h>

extern "C" {
__attribute__((noinline)) static void HELPER() {
    getppid();
    KEEP;
}
}

FUNCTION void entry() {
    HELPER();
    KEEP;
}

UNTIMED __attribute__((constructor)) static void onLoad() {
    getuid();
}
