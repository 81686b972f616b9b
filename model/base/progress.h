#pragma once

#include "model/base/error.h"

#include <atomic>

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

} // namespace capview
