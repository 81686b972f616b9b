#pragma once

#include <future>

namespace capview {

/// Starts `work` on another core. If it is not worth a thread, or the system has none to give, it runs when the result
/// is asked for. Destroying the result waits for work that has started.
template <typename Work>
std::future<void> inBackground(Work work, bool isWorthAThread = true) {
    using std::launch;
    return std::async(isWorthAThread ? launch::async | launch::deferred : launch::deferred, std::move(work));
}

} // namespace capview
