#pragma once

#include <cstddef>
#include <functional>

namespace capview {

/// Calls `work(0)` to `work(count - 1)` on all cores and waits. The first exception thrown is passed on.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

} // namespace capview
