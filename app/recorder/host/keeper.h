#pragma once

#include "app/recorder/host/child.h"

#include <sys/signalfd.h>

#include <optional>

namespace capview::recorder {

/// The process between `Child` and its program. It reads from the channel each signal that `Child` got, and writes an
/// `Ending` there, followed by the attendant's report.
class Keeper {
public:
    struct Ending {
        int status;
        int staysOn;
    };

    /// Must be made in the forked process, before the program is started.
    Keeper(Descriptor channel, Descriptor signals, Attendant* attendant);

    void run(int program);

private:
    using Clock = std::chrono::steady_clock;

    /// Waits for something to happen, and deals with it.
    void step(std::chrono::milliseconds patience);
    bool reap();
    void noteOwnSignals();
    void passOn(const signalfd_siginfo& signal);

    Descriptor channel_;
    Descriptor signals_;
    Attendant* attendant_;
    int program_ = 0;
    std::optional<int> status_;
    bool hasChildren_ = true;
    std::chrono::milliseconds untilServing_{0};
    std::vector<std::pair<Clock::time_point, signalfd_siginfo>> ownSignals_;
};

} // namespace capview::recorder
