#pragma once

#include "model/error.h"

#include <atomic>

namespace capview {

/// Shared by a long job, which reports through it, and whoever watches and may cancel that job.
class Progress {
public:
    void cancel() { cancelled_ = true; }
    bool isCancelled() const { return cancelled_; }
    double fraction() const { return fraction_; }

    void throwIfCancelled() const {
        if (cancelled_)
            throw Cancelled();
    }
    void report(double fraction) {
        fraction_ = fraction;
        throwIfCancelled();
    }

private:
    std::atomic<bool> cancelled_ = false;
    std::atomic<double> fraction_ = 0;
};

} // namespace capview
