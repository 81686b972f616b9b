#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace capview {

/// Calls `work(0)` to `work(count - 1)` on all cores and waits. The first exception thrown is passed on.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same for many small pieces of work, which the cores take thousands at a time.
void parallelForMany(std::size_t count, const std::function<void(std::size_t)>& work);

/// `test(0)` to `test(count - 1)`, on all cores. The flags are bytes, so that threads can set neighbours.
std::vector<char> flagged(std::size_t count, const std::function<bool(std::size_t)>& test);

} // namespace capview
