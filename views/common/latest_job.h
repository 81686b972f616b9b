#pragma once

#include "model/base/progress.h"

#include <QThreadPool>

#include <functional>
#include <memory>

namespace capview {

/// Runs work off the GUI thread. Only the latest request is answered, and none after this object is gone.
class LatestJob {
public:
    /// What to do with the result, back on the GUI thread.
    using Answer = std::function<void()>;
    using Work = std::function<Answer(Progress&)>;
    using Failure = std::function<void(const QString& message)>;

    explicit LatestJob(QThreadPool* pool = QThreadPool::globalInstance()) : pool_(pool) {}
    LatestJob(const LatestJob&) = delete;
    LatestJob& operator=(const LatestJob&) = delete;
    ~LatestJob() { cancel(); }

    /// `work` may outlive its caller, so it must own all that it reads.
    void start(Work work, Failure failed);
    void cancel();
    bool isRunning() const { return progress_ != nullptr; }
    double fraction() const { return progress_ ? progress_->fraction() : 0; }

private:
    QThreadPool* pool_;
    std::shared_ptr<Progress> progress_;
};

} // namespace capview
