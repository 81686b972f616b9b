#include "app/recorder/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace capview::recorder {
namespace {

sigset_t watchedSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD})
        sigaddset(&signals, signal);
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal)
        sigaddset(&signals, signal);
    return signals;
}

} // namespace

Child::Child(const std::vector<std::string>& command, const Variables& variables) {
    const auto failure = [&](int error) {
        return std::system_error(error, std::generic_category(), "cannot run " + command.front());
    };
    const sigset_t watched = watchedSignals();
    sigprocmask(SIG_BLOCK, &watched, &signalsBefore_);
    // If children were ignored there would be no status to wait for.
    const struct sigaction standard{};
    sigaction(SIGCHLD, &standard, &childActionBefore_);
    signals_ = Descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));

    std::array<int, 2> ends{};
    if (!signals_ || pipe2(ends.data(), O_CLOEXEC) != 0)
        throw failure(errno);
    const Descriptor errors(ends[0]);
    id_ = fork();
    if (id_ == 0)
        execute(command, variables, ends[1]);
    int error = errno;
    close(ends[1]);
    if (id_ < 0)
        throw failure(error);
    if (read(errors.get(), &error, sizeof error) == sizeof error) {
        waitpid(id_, nullptr, 0);
        throw failure(error);
    }
}

Child::~Child() {
    // A second Ctrl-C that was meant for the program must not end this process before it has reported.
    signalfd_siginfo unwanted{};
    while (read(signals_.get(), &unwanted, sizeof unwanted) > 0) {
    }
    sigprocmask(SIG_SETMASK, &signalsBefore_, nullptr);
}

void Child::execute(const std::vector<std::string>& command, const Variables& variables, int errorPipe) const {
    for (const auto& [name, value] : variables)
        setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command)
        words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    sigaction(SIGCHLD, &childActionBefore_, nullptr);
    sigprocmask(SIG_SETMASK, &signalsBefore_, nullptr);
    execvp(words[0], words.data());
    const int error = errno;
    writeAll(errorPipe, {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(EXIT_FAILURE);
}

int Child::wait(int descriptor, const std::function<void()>& serve) {
    std::array<pollfd, 2> watched{{{signals_.get(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
    for (;;) {
        poll(watched.data(), watched.size(), serve ? 10 : -1);
        passOnSignals();
        if (int status = 0; waitpid(id_, &status, WNOHANG) != 0)
            return status;
        if (serve)
            serve();
    }
}

void Child::passOnSignals() const {
    signalfd_siginfo signal{};
    while (read(signals_.get(), &signal, sizeof signal) == sizeof signal) {
        // The terminal signals the program itself, but for a hang-up, which only a session's leader gets.
        const bool isFromTerminal =
            signal.ssi_code == SI_KERNEL && (signal.ssi_signo != SIGHUP || getsid(0) != getpid());
        if (signal.ssi_signo != SIGCHLD && !isFromTerminal && static_cast<int>(signal.ssi_pid) != id_)
            kill(id_, static_cast<int>(signal.ssi_signo));
    }
}

int passOnStatus(int waitStatus) {
    if (WIFEXITED(waitStatus))
        return WEXITSTATUS(waitStatus);
    const int signal = WTERMSIG(waitStatus);
    // The program has left its own core dump, if any.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return 128 + signal;
}

} // namespace capview::recorder
