#pragma once

#include "app/recorder/shared/files.h"

namespace capview::recorder {

/// What the kernel tells of one thread of another process. Asking neither stops nor signals it.
class TaskState {
public:
    enum class Doing { Running, Waiting, Ended, Unknown };

    TaskState(int process, int thread);

    /// `Running` includes being in line for a processor.
    Doing doing();
    /// The share of that time in which it did have one, since this was last asked. `seenRunning` is how long it seemed
    /// to run, in nanoseconds, if it mostly slept; else zero.
    double processorShare(double seenRunning = 0);

private:
    std::string folder_;
    Descriptor stat_;
    bool wasSeen_ = false;
    std::int64_t ran_ = 0;
    std::int64_t queued_ = 0;
    double share_ = 1;
};

} // namespace capview::recorder
