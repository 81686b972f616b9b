#include "views/common/latest_job.h"

#include <QCoreApplication>

namespace capview {

void LatestJob::start(Work work, Failure failed) {
    // More threads than cores, so that long loads never hold up a short job.
    constexpr int kThreads = 16;
    cancel();
    progress_ = std::make_shared<Progress>();
    pool_->setMaxThreadCount(kThreads);
    pool_->start([this, progress = progress_, work = std::move(work), failed = std::move(failed)] {
        Answer answer;
        try {
            progress->throwIfCancelled();
            answer = work(*progress);
        } catch (const std::bad_alloc&) {
            answer = [failed] { failed("There is not enough memory."); };
        } catch (const std::exception& error) {
            answer = [failed, message = QString(error.what())] { failed(message); };
        }
        if (progress->isCancelled())
            return;
        QMetaObject::invokeMethod(QCoreApplication::instance(), [this, progress, answer = std::move(answer)] {
            if (progress->isCancelled())
                return;
            progress_.reset();
            answer();
        });
    });
}

void LatestJob::cancel() {
    if (progress_)
        progress_->cancel();
    progress_.reset();
}

} // namespace capview
