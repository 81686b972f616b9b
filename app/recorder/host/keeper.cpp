#include "app/recorder/host/keeper.h"

#include "app/recorder/shared/handshake.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

namespace capview::recorder {
namespace {

using namespace std::chrono_literals;

/// For the processes that end with the program, such as its workers, and for a daemon to get under way.
constexpr auto kGrace = 200ms;

/// Whoever waits for the terminal, a pipe or a mounted folder to be let go of must not wait for this process.
void detach() {
    setsid();
    [[maybe_unused]] const int ignored = chdir("/");
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    for (const std::string& name : namesIn("/proc/self/fd")) {
        if (const int number = std::stoi(name); fcntl(number, F_GETFD) == 0)
            number <= STDERR_FILENO ? dup2(nothing.get(), number) : close(number);
    }
}

} // namespace

Keeper::Keeper(Descriptor channel, Descriptor signals, Attendant* attendant)
    : channel_(std::move(channel)), signals_(std::move(signals)), attendant_(attendant) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    prctl(PR_SET_NAME, kKeeperName);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void Keeper::run(int program) {
    program_ = program;
    // The attendant holds a file for each process. The program has its limits already.
    for (const auto resource : {RLIMIT_NOFILE, RLIMIT_FSIZE}) {
        rlimit limit{};
        getrlimit(resource, &limit);
        limit.rlim_cur = limit.rlim_max;
        setrlimit(resource, &limit);
    }
    if (program < 0)
        return attendant_ ? attendant_->finish() : void();
    while (!status_)
        step(1h);
    for (const auto end = Clock::now() + kGrace; attendant_ && hasChildren_ && Clock::now() < end;)
        step(10ms);

    const Ending ending{*status_, attendant_ && hasChildren_};
    const std::string report = attendant_ ? attendant_->conclude(program, ending.staysOn) : "";
    if (ending.staysOn)
        detach();
    writeAll(channel_.get(), std::string(reinterpret_cast<const char*>(&ending), sizeof ending) + report);
    shutdown(channel_.get(), SHUT_WR);
    if (!ending.staysOn)
        return;
    while (hasChildren_)
        step(1h);
    attendant_->finish();
}

void Keeper::step(std::chrono::milliseconds patience) {
    std::array<pollfd, 3> watched{{{channel_.get(), POLLIN, 0},
                                   {signals_.get(), POLLIN, 0},
                                   {attendant_ ? attendant_->descriptor() : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(),
         static_cast<int>((attendant_ ? std::min(patience, untilServing_) : patience).count()));
    noteOwnSignals();
    const bool hasReaped = reap();
    if (signalfd_siginfo signal{}; watched[0].revents) {
        if (recv(channel_.get(), &signal, sizeof signal, MSG_WAITALL) != sizeof signal)
            channel_ = Descriptor();
        else if (!status_)
            passOn(signal);
    }
    if (attendant_)
        untilServing_ = attendant_->serve(program_, hasReaped);
}

bool Keeper::reap() {
    for (bool hasReaped = false;; hasReaped = true) {
        int status = 0;
        const int ended = waitpid(-1, &status, WNOHANG | __WALL);
        if (ended <= 0) {
            hasChildren_ = ended == 0;
            return hasReaped;
        }
        if (ended == program_ && !status_)
            status_ = status;
    }
}

void Keeper::noteOwnSignals() {
    const auto now = Clock::now();
    std::erase_if(ownSignals_, [&](const auto& own) { return now - own.first > 5s; });
    for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) == sizeof signal;) {
        if (signal.ssi_signo != SIGCHLD)
            ownSignals_.emplace_back(now, signal);
    }
}

void Keeper::passOn(const signalfd_siginfo& signal) {
    // One that came here too was sent to the whole group, by a process or by the terminal.
    const auto own = std::ranges::find_if(ownSignals_, [&](const auto& other) {
        return other.second.ssi_signo == signal.ssi_signo && other.second.ssi_pid == signal.ssi_pid;
    });
    const bool hasArrived = own != ownSignals_.end() && getpgid(program_) == getpgrp();
    if (own != ownSignals_.end())
        ownSignals_.erase(own);
    if (hasArrived || static_cast<int>(signal.ssi_pid) == program_)
        return;
    const int number = static_cast<int>(signal.ssi_signo);
    if (signal.ssi_code == SI_QUEUE)
        sigqueue(program_, number, {.sival_ptr = reinterpret_cast<void*>(signal.ssi_ptr)});
    else
        kill(program_, number);
}

} // namespace capview::recorder
