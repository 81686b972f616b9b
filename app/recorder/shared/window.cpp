#include "app/recorder/shared/window.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace capview::recorder {

Window::Window(void* first, std::size_t whole) : views_{static_cast<char*>(first)}, whole_(whole) {
    // A core dump would otherwise write out every untouched page. Later views inherit this.
    madvise(first, kFirstSize, MADV_DONTDUMP);
}

Window::Window(Window&& other) noexcept : views_(std::exchange(other.views_, {})), whole_(other.whole_) {}

Window& Window::operator=(Window&& other) noexcept {
    std::swap(views_, other.views_);
    std::swap(whole_, other.whole_);
    return *this;
}

Window::~Window() {
    for (std::size_t view = 0; view < views_.size(); ++view) {
        if (at(view))
            munmap(at(view), sizeOf(view));
    }
}

std::size_t Window::sizeOf(std::size_t view) const {
    return std::min(kFirstSize << view, whole_);
}

char* Window::at(std::size_t view) const {
    return std::atomic_ref(views_[view]).load();
}

std::size_t Window::size() const {
    std::size_t view = views_.size() - 1;
    while (view > 0 && !at(view))
        --view;
    return sizeOf(view);
}

std::size_t Window::viewCount() const {
    return views_.size() - std::ranges::count(views_, nullptr);
}

char* Window::covering(std::size_t bytes) const {
    if (bytes > sizeOf(views_.size() - 1))
        return nullptr;
    std::size_t view = 0;
    while (sizeOf(view) < std::max(bytes, size()))
        ++view;
    if (!at(view)) {
        void* larger = mremap(first(), 0, sizeOf(view), MREMAP_MAYMOVE);
        if (larger == MAP_FAILED)
            return nullptr;
        if (char* none = nullptr;
            !std::atomic_ref(views_[view]).compare_exchange_strong(none, static_cast<char*>(larger)))
            munmap(larger, sizeOf(view));
    }
    return at(view);
}

void Window::blank() const {
    constexpr int kFlags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    for (std::size_t view = 0; view < views_.size(); ++view) {
        if (at(view) && mmap(at(view), sizeOf(view), PROT_READ | PROT_WRITE, kFlags, -1, 0) == MAP_FAILED)
            munmap(at(view), sizeOf(view));
    }
}

} // namespace capview::recorder
