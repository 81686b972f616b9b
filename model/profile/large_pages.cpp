#include "model/profile/large_pages.h"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace capview {

void preferLargePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kPageBytes = 2 << 20;
    if (std::align(kPageBytes, kPageBytes, memory, bytes))
        madvise(memory, bytes - bytes % kPageBytes, MADV_HUGEPAGE);
#endif
}

} // namespace capview
