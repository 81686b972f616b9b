#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

namespace capview {

/// Pieces of work that are done on all cores and collected in order. The thread that adds and collects them mostly has
/// work of its own that no other can do, so it keeps a core to itself, and takes a piece only when it would have to
/// wait. Declare it after all that the pieces use: its end drops those that have not started, and waits for the others.
class WorkQueue {
public:
    WorkQueue() = default;
    WorkQueue(const WorkQueue&) = delete;
    WorkQueue& operator=(const WorkQueue&) = delete;
    ~WorkQueue();

    void add(std::function<void()> work);
    /// Whether there are enough pieces to keep the cores busy.
    bool isFull() const;
    /// Waits for the oldest piece. The result holds what it threw.
    std::future<void> finishOldest();

private:
    /// False if there is no piece to start. `waits` for one until the queue ends.
    bool runNext(bool waits);

    std::deque<std::future<void>> results_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::packaged_task<void()>> unstarted_;
    bool hasEnded_ = false;
    std::vector<std::future<void>> helpers_;
};

} // namespace capview
