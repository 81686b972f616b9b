#include "model/base/latest_job.h"

#include <QCoreApplication>
#include <QThread>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace capview {
namespace {

/// Gives each job a thread, so that long loads never hold up a short one. It uses none of Qt's locks, which
/// ThreadSanitizer cannot see.
class Workers {
public:
    ~Workers() {
        waitFor(LatestJob::Unwanted::Stops, -1);
        waitFor(LatestJob::Unwanted::Finishes, -1);
    }

    void start(LatestJob::Unwanted kind, std::function<void()> work) {
        const std::lock_guard lock(mutex_);
        std::thread([this, kind, work = std::move(work)]() mutable {
            std::exchange(work, nullptr)();
            const std::lock_guard ending(mutex_);
            --atWork(kind);
            ended_.notify_all();
        }).detach();
        ++atWork(kind);
    }

    bool waitFor(LatestJob::Unwanted kind, int milliseconds) {
        std::unique_lock lock(mutex_);
        const auto isIdle = [&] { return atWork(kind) == 0; };
        if (milliseconds < 0)
            ended_.wait(lock, isIdle);
        return ended_.wait_for(lock, std::chrono::milliseconds(milliseconds), isIdle);
    }

    void runOnGuiThread(LatestJob::Reply reply) {
        const std::lock_guard lock(mutex_);
        replies_.push_back(std::move(reply));
        QMetaObject::invokeMethod(QCoreApplication::instance(), [] { workers().takeReply()(); }, Qt::QueuedConnection);
    }

    static Workers& workers() {
        static Workers all;
        return all;
    }

private:
    int& atWork(LatestJob::Unwanted kind) { return atWork_[static_cast<std::size_t>(kind)]; }

    LatestJob::Reply takeReply() {
        const std::lock_guard lock(mutex_);
        LatestJob::Reply reply = std::move(replies_.front());
        replies_.pop_front();
        return reply;
    }

    std::mutex mutex_;
    std::condition_variable ended_;
    std::array<int, 2> atWork_{};
    std::deque<LatestJob::Reply> replies_;
};

} // namespace

void runOffGuiThread(std::function<void()> work) {
    if (const QCoreApplication* application = QCoreApplication::instance();
        application && application->thread() == QThread::currentThread())
        Workers::workers().start(LatestJob::Unwanted::Stops, std::move(work));
    else
        work();
}

QString messageOf(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) ? "There is not enough memory." : failure.what();
}

bool LatestJob::waitForAll(Unwanted kind, int milliseconds) {
    return Workers::workers().waitFor(kind, milliseconds);
}

void LatestJob::start(Work work, Failure failed) {
    cancel();
    progress_ = std::make_shared<Progress>();
    Workers::workers().start(unwanted_, [this, stops = unwanted_ == Unwanted::Stops, progress = progress_,
                                         work = std::move(work), failed = std::move(failed)] {
        Reply reply;
        try {
            const WorkingFor working(stops ? progress.get() : nullptr);
            stopIfCancelled();
            reply = work(*progress);
        } catch (const std::exception& error) {
            reply = [failed, message = messageOf(error)] { failed(message); };
        }
        if (progress->isCancelled())
            return;
        Workers::workers().runOnGuiThread([this, progress, reply = std::move(reply)] {
            if (progress->isCancelled())
                return;
            progress_.reset();
            reply();
        });
    });
}

void LatestJob::cancel() {
    if (progress_)
        progress_->cancel();
    progress_.reset();
}

} // namespace capview
