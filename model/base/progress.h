#pragma once

#include "model/base/error.h"

#include <atomic>
#include <cstddef>

namespace capview {

/// Shared by a long job, which reports through it, and whoever watches and may cancel that job.
class Progress {
public:
    Progress() = default;
    /// For a part of a job, which is `share` of the whole and is cancelled with it.
    Progress(Progress& whole, double share) : whole_(&whole), share_(share) {}

    void cancel() { cancelled_ = true; }
    bool isCancelled() const { return cancelled_ || (whole_ && whole_->cancelled_); }
    double fraction() const { return fraction_; }

    void throwIfCancelled() const {
        if (isCancelled())
            throw Cancelled();
    }
    void report(double fraction) {
        const double step = fraction - fraction_.exchange(fraction);
        if (whole_)
            whole_->fraction_ += step * share_;
        throwIfCancelled();
    }

private:
    Progress* whole_ = nullptr;
    double share_ = 1;
    std::atomic<bool> cancelled_ = false;
    std::atomic<double> fraction_ = 0;
};

/// While it lasts, all that this thread does, or starts through `parallel.h`, is part of a job and stops with it.
class WorkingFor {
public:
    explicit WorkingFor(const Progress* job);
    WorkingFor(const WorkingFor&) = delete;
    WorkingFor& operator=(const WorkingFor&) = delete;
    ~WorkingFor();

    /// Null outside any job.
    static const Progress* current();

private:
    const Progress* outer_;
};

/// Throws `Cancelled` if this thread's job is. Long work calls it every few milliseconds.
void stopIfCancelled();

/// The same for a tight loop, at one in thousands of its steps.
inline void stopIfCancelled(std::size_t step) {
    if (step % 8192 == 0) [[unlikely]]
        stopIfCancelled();
}

} // namespace capview
