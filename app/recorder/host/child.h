#pragma once

#include "app/recorder/shared/files.h"

#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace capview::recorder {

/// Work that goes on beside a program, in its keeper, for as long as any process below that lives.
class Attendant {
public:
    virtual ~Attendant() = default;

    /// Readable when there is something to `serve`. Like all its descriptors, it must be closed on exec.
    virtual int descriptor() const = 0;
    /// Returns how long the next call can wait. `hasReaped`: a process has just ended.
    virtual std::chrono::milliseconds serve(int program, bool hasReaped) = 0;
    /// Called once the program has ended. What it returns becomes `Child::report`.
    virtual std::string conclude(int program, bool othersLiveOn) = 0;
    /// Called when the last of those others has ended, or if the program could not be started.
    virtual void finish() = 0;
};

/// Runs a program as if this process were not there: it has the same input, output and signal settings, and a signal
/// sent to this process, or to its whole group, reaches it once.
///
/// The program's parent is a forked copy of this process, its *keeper*. That adopts the program's orphans, so it knows
/// when the last has ended, and can stay with them after this process has gone.
class Child {
public:
    using Variables = std::map<std::string, std::string>;

    /// Throws if the program cannot be started. `variables` are added to its environment. `beforeStart` gets the
    /// id of its process, which waits meanwhile; if that throws, the program is not started.
    Child(const std::vector<std::string>& command, const Variables& variables, Attendant* attendant = nullptr,
          const std::function<void(int)>& beforeStart = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    int id() const { return id_; }

    /// Returns the status as `waitpid` gives it.
    int wait();
    const std::string& report() const { return report_; }

private:
    /// Holds back the signals that are to be passed on. A later program must again find the settings from before, even
    /// if this one could not be started.
    class HeldSignals {
    public:
        HeldSignals();
        HeldSignals(const HeldSignals&) = delete;
        HeldSignals& operator=(const HeldSignals&) = delete;
        ~HeldSignals() { restore(); }

        void restore() const;

    private:
        sigset_t maskBefore_{};
        struct sigaction childActionBefore_{};
    };

    [[noreturn]] void execute(const std::vector<std::string>& command, const Variables& variables, int channel,
                              int errorPipe) const;
    /// In the keeper. Tells `channel` the program's id, and after its go-ahead how the start went. Both are minus the
    /// number of an error if there is one. Returns the second.
    int start(const std::vector<std::string>& command, const Variables& variables, int channel) const;
    void tellOfSignals() const;

    HeldSignals held_;
    Descriptor signals_;
    Descriptor channel_;
    int keeper_ = -1;
    int id_ = -1;
    std::string report_;
};

/// For `exec`. It points into the command.
std::vector<char*> argumentVector(const std::vector<std::string>& command);

/// Returns the exit status in a `waitpid` status. If that tells of a signal, ends this process by the same signal.
int passOnStatus(int waitStatus);

} // namespace capview::recorder
