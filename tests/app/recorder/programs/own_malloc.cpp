// A program that replaces functions which the recorder itself uses, and has them timed.

#include "tests/app/recorder/programs/scenarios.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

extern "C" void* __libc_malloc(std::size_t size);

FUNCTION void* malloc(std::size_t size) noexcept {
    return __libc_malloc(size);
}

FUNCTION void* mmap(void* address, std::size_t size, int protection, int flags, int file, long offset) {
    return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
}

FUNCTION int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
    *time = {};
    return 0;
}

FUNCTION void* allocates(void* /*unused*/) {
    void* (*const volatile allocate)(std::size_t) = malloc;
    void* last = nullptr;
    for (int i = 0; i < 5; ++i)
        last = allocate(16);
    sleepFor(5);
    return last;
}

UNTIMED int main() {
    pthread_t thread{};
    pthread_create(&thread, nullptr, allocates, nullptr);
    pthread_join(thread, nullptr);
}
