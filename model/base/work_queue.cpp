#include "model/base/work_queue.h"

#include "model/base/parallel.h"

#include <algorithm>
#include <thread>

namespace capview {
namespace {

std::size_t cores() {
    static const std::size_t count = std::clamp(std::thread::hardware_concurrency(), 2U, 16U);
    return count;
}

} // namespace

WorkQueue::~WorkQueue() {
    {
        const std::scoped_lock lock(mutex_);
        unstarted_.clear();
        hasEnded_ = true;
    }
    changed_.notify_all();
    helpers_.clear();
}

void WorkQueue::add(std::function<void()> work) {
    std::packaged_task<void()> piece(std::move(work));
    results_.push_back(piece.get_future());
    std::unique_lock lock(mutex_);
    unstarted_.push_back(std::move(piece));
    // One piece alone, as of a small file, is not worth a thread.
    const bool needsHelp = unstarted_.size() > 1 && helpers_.size() + 1 < cores();
    lock.unlock();
    changed_.notify_one();
    if (needsHelp)
        helpers_.push_back(inBackground([this] {
            for (bool goesOn = true; goesOn;)
                goesOn = runNext(true);
        }));
}

bool WorkQueue::isFull() const {
    return results_.size() >= cores() + 4;
}

std::future<void> WorkQueue::finishOldest() {
    std::future<void> oldest = std::move(results_.front());
    results_.pop_front();
    while (oldest.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        if (!runNext(false))
            oldest.wait();
    return oldest;
}

bool WorkQueue::runNext(bool waits) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !waits || hasEnded_ || !unstarted_.empty(); });
    if (unstarted_.empty())
        return false;
    std::packaged_task<void()> piece = std::move(unstarted_.front());
    unstarted_.pop_front();
    lock.unlock();
    piece();
    return true;
}

} // namespace capview
