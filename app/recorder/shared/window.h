#pragma once

#include <array>
#include <cstddef>

namespace capview::recorder {

/// Shows as much of a stretch of shared memory as is needed, since a program may ration its address space at any time.
///
/// It grows by mapping the same memory again at twice the size. Earlier views stay, so no pointer ever goes stale, and
/// no file descriptor or lock is needed.
class Window {
public:
    static constexpr std::size_t kFirstSize = 512 << 10;

    Window() = default;
    /// Takes over a mapping of the first `kFirstSize` bytes of `whole`.
    Window(void* first, std::size_t whole);
    Window(Window&& other) noexcept;
    Window& operator=(Window&& other) noexcept;
    ~Window();

    char* first() const { return views_[0]; }
    std::size_t whole() const { return whole_; }
    /// The size of the largest view so far.
    std::size_t size() const;
    std::size_t viewCount() const;

    /// A view of at least so many bytes; null if there is no room for it.
    char* covering(std::size_t bytes) const;
    /// Lets go of the memory, and leaves private zeros at its addresses.
    void blank() const;

private:
    std::size_t sizeOf(std::size_t view) const;
    char* at(std::size_t view) const;

    mutable std::array<char*, 16> views_{};
    std::size_t whole_ = 0;
};

} // namespace capview::recorder
