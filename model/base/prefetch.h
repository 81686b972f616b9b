#pragma once

namespace capview {

/// Starts to fetch memory that will soon be read, so that the wait for it overlaps other work.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
#endif
}

} // namespace capview
