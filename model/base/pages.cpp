#include "model/base/pages.h"

#include "model/base/parallel.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace capview {
namespace {

void adviseWholePages(std::span<const std::byte> bytes, int advice) {
    const auto page = static_cast<std::size_t>(getpagesize());
    void* start = const_cast<std::byte*>(bytes.data());
    if (std::size_t size = bytes.size(); std::align(page, page, start, size))
        madvise(start, size / page * page, advice);
}

} // namespace

void discard(std::span<const std::byte> bytes) {
    adviseWholePages(bytes, MADV_DONTNEED);
}

void RoomAhead::ask(std::vector<std::span<const std::byte>> ranges) {
    if (asked_.valid() && asked_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout)
        return;
    // This changes no byte, so it does no harm if it fails, comes late, or finds that a column has moved.
    asked_ = inBackground([ranges = std::move(ranges)] {
        for (const std::span<const std::byte> range : ranges)
            adviseWholePages(range, MADV_POPULATE_WRITE);
    });
}

} // namespace capview
