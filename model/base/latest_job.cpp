#include "model/base/latest_job.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace capview {
namespace {

QThreadPool& poolFor(LatestJob::Unwanted kind) {
    static QThreadPool finishing;
    return kind == LatestJob::Unwanted::Finishes ? finishing : *QThreadPool::globalInstance();
}

} // namespace

QString messageOf(const std::exception& failure) {
    return dynamic_cast<const std::bad_alloc*>(&failure) ? "There is not enough memory." : failure.what();
}

bool LatestJob::waitForAll(Unwanted kind, int milliseconds) {
    return poolFor(kind).waitForDone(milliseconds);
}

void LatestJob::start(Work work, Failure failed) {
    // More threads than cores, so that long loads never hold up a short job.
    constexpr int kThreads = 16;
    cancel();
    progress_ = std::make_shared<Progress>();
    poolFor(unwanted_).setMaxThreadCount(kThreads);
    poolFor(unwanted_).start([this, stops = unwanted_ == Unwanted::Stops, progress = progress_, work = std::move(work),
                              failed = std::move(failed)] {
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
        QMetaObject::invokeMethod(QCoreApplication::instance(), [this, progress, reply = std::move(reply)] {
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
