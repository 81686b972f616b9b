#pragma once

#include "model/base/progress.h"

#include <cstddef>
#include <functional>
#include <future>
#include <vector>

/// The one way to use more cores. The work is part of the caller's job, and is cancelled with it.
namespace capview {

/// Starts `work` on another core. If it is not worth a thread, or the system has none to give, it runs when the result
/// is asked for. Destroying the result waits for work that has started.
template <typename Work>
std::future<void> inBackground(Work work, bool isWorthAThread = true) {
    using std::launch;
    return std::async(isWorthAThread ? launch::async | launch::deferred : launch::deferred,
                      [work = std::move(work), job = WorkingFor::current()]() mutable {
                          const WorkingFor working(job);
                          work();
                      });
}

/// Calls `work(0)` to `work(count - 1)` on all cores and waits. The first exception thrown is passed on.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work);

/// The same for many small pieces of work, which the cores take thousands at a time.
void parallelForMany(std::size_t count, const std::function<void(std::size_t)>& work);

/// `test(0)` to `test(count - 1)`, on all cores. The flags are bytes, so that threads can set neighbours.
std::vector<char> flagged(std::size_t count, const std::function<bool(std::size_t)>& test);

} // namespace capview
