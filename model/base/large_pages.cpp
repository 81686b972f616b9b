#include "model/base/large_pages.h"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace capview {

void preferLargePages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t kPage = 2 << 20;
    if (std::align(kPage, kPage, start, bytes))
        madvise(start, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

} // namespace capview
