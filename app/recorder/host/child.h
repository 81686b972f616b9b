#pragma once

#include "app/recorder/shared/files.h"

#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace capview::recorder {

/// Runs a program as if this process were not there: it has the same input, output and signal settings, and signals
/// sent to this process are passed on to it.
class Child {
public:
    using Variables = std::map<std::string, std::string>;

    /// Throws if the program cannot be started. `variables` are added to its environment.
    Child(const std::vector<std::string>& command, const Variables& variables);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    int id() const { return id_; }

    /// Returns the status as `waitpid` gives it. Meanwhile calls `serve`, if given, a hundred times a second and
    /// whenever `descriptor` is readable.
    int wait(int descriptor = -1, const std::function<void()>& serve = {});

private:
    [[noreturn]] void execute(const std::vector<std::string>& command, const Variables& variables, int errorPipe) const;
    void passOnSignals() const;

    sigset_t signalsBefore_{};
    struct sigaction childActionBefore_{};
    Descriptor signals_;
    int id_ = -1;
};

/// Returns the exit status in a `waitpid` status. If that tells of a signal, ends this process by the same signal.
int passOnStatus(int waitStatus);

} // namespace capview::recorder
