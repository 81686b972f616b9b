#pragma once

#include "app/cli/command.h"
#include "app/recorder/shared/files.h"

#include <chrono>

namespace capview::cli {

/// A `perf record` that is attached to a process. It never outlives this one, and signals for the terminal or for this
/// process's group do not reach it.
class PerfProcess {
public:
    /// `command` is the path of perf and the options of `record`. Returns once it samples, or has failed.
    PerfProcess(Arguments command, int process);
    PerfProcess(const PerfProcess&) = delete;
    PerfProcess& operator=(const PerfProcess&) = delete;
    ~PerfProcess();

    bool hasStarted() const { return hasStarted_; }
    /// Takes effect in `read`.
    void stopAfter(std::chrono::nanoseconds duration) { end_ = Clock::now() + duration; }
    /// Has it write what it holds, and end. May be called on any thread.
    void stop() const;

    /// The next bytes of its output; none once it has ended.
    std::size_t read(std::span<char> room);
    /// Waits for its end. False if it failed.
    bool finish();
    /// All that it has written to standard error.
    std::string complaints() const;

private:
    using Clock = std::chrono::steady_clock;

    recorder::Descriptor output_, errors_, control_;
    std::string early_; ///< What it wrote before it had started.
    int id_ = -1;
    bool hasStarted_ = false;
    std::optional<Clock::time_point> end_;
};

} // namespace capview::cli
