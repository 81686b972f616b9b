#include "model/base/zeroed.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace capview {
namespace {

/// `calloc` fills blocks of up to 32 MB by hand when it reuses them, so large ones come straight from the system.
constexpr std::size_t kLeastMapped = 4 << 20;

} // namespace

void* allocateZeros(std::size_t bytes) {
    void* memory = bytes < kLeastMapped
                       ? std::calloc(bytes, 1)
                       : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory && memory != MAP_FAILED ? memory : throw std::bad_alloc();
}

void freeZeros(void* memory, std::size_t bytes) {
    if (bytes < kLeastMapped)
        std::free(memory);
    else
        munmap(memory, bytes);
}

} // namespace capview
