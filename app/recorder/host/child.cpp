#include "app/recorder/host/child.h"

#include "app/recorder/host/keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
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

Child::HeldSignals::HeldSignals() {
    const sigset_t watched = watchedSignals();
    sigprocmask(SIG_BLOCK, &watched, &maskBefore_);
    // If children were ignored there would be no status to wait for.
    const struct sigaction standard{};
    sigaction(SIGCHLD, &standard, &childActionBefore_);
}

void Child::HeldSignals::restore() const {
    sigaction(SIGCHLD, &childActionBefore_, nullptr);
    sigprocmask(SIG_SETMASK, &maskBefore_, nullptr);
}

Child::Child(const std::vector<std::string>& command, const Variables& variables, Attendant* attendant,
             const std::function<void(int)>& beforeStart) {
    const auto failure = [&](int error) {
        return std::system_error(error, std::generic_category(), "cannot run " + command.front());
    };
    const sigset_t watched = watchedSignals();
    signals_ = Descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));

    std::array<int, 2> ends{};
    if (!signals_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw failure(errno);
    channel_ = Descriptor(ends[0]);
    Descriptor keepersEnd(ends[1]);
    keeper_ = fork();
    if (keeper_ < 0)
        throw failure(errno);
    if (keeper_ == 0) {
        // Nothing of this process's own is to be done a second time, as it would be by `exit` or an exception.
        [&]() noexcept {
            channel_ = Descriptor();
            const int channel = keepersEnd.get();
            Keeper keeper(std::move(keepersEnd), std::move(signals_), attendant);
            keeper.run(start(command, variables, channel));
        }();
        _exit(EXIT_SUCCESS);
    }
    keepersEnd = Descriptor();
    const auto receiveId = [&] {
        if (recv(channel_.get(), &id_, sizeof id_, MSG_WAITALL) != sizeof id_)
            throw failure(ECHILD);
        if (id_ < 0)
            throw failure(-id_);
    };
    try {
        receiveId();
        if (beforeStart)
            beforeStart(id_);
        send(channel_.get(), "!", 1, MSG_NOSIGNAL);
        receiveId();
    } catch (...) {
        channel_ = Descriptor();
        waitpid(keeper_, nullptr, 0);
        throw;
    }
}

int Child::start(const std::vector<std::string>& command, const Variables& variables, int channel) const {
    const auto tell = [&](int number) {
        writeAll(channel, {reinterpret_cast<const char*>(&number), sizeof number});
        return number;
    };
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return tell(-errno);
    const Descriptor errors(ends[0]);
    const int program = fork();
    if (program == 0)
        execute(command, variables, channel, ends[1]);
    int error = errno;
    close(ends[1]);
    if (program < 0)
        return tell(-error);
    tell(program);
    return tell(read(errors.get(), &error, sizeof error) == sizeof error ? -error : program);
}

Child::~Child() {
    // A second Ctrl-C that was meant for the program must not end this process before it has reported.
    signalfd_siginfo unwanted{};
    while (read(signals_.get(), &unwanted, sizeof unwanted) > 0) {
    }
}

void Child::execute(const std::vector<std::string>& command, const Variables& variables, int channel,
                    int errorPipe) const {
    for (const auto& [name, value] : variables)
        setenv(name.c_str(), value.c_str(), 1);
    const std::vector<char*> words = argumentVector(command);
    errno = ECANCELED;
    if (char goAhead = 0; read(channel, &goAhead, 1) == 1) {
        held_.restore();
        execvp(words[0], words.data());
    }
    const int error = errno;
    writeAll(errorPipe, {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(EXIT_FAILURE);
}

int Child::wait() {
    std::array<pollfd, 2> watched{{{signals_.get(), POLLIN, 0}, {channel_.get(), POLLIN, 0}}};
    while (poll(watched.data(), watched.size(), -1) < 0 || !watched[1].revents)
        tellOfSignals();
    Keeper::Ending ending{};
    if (recv(channel_.get(), &ending, sizeof ending, MSG_WAITALL) != sizeof ending)
        throw std::runtime_error("the process that watched over the program was killed");
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(channel_.get(), block.data(), block.size())) > 0;)
        report_.append(block.data(), size);
    // That makes the program's processor time a part of this process's, as `time` shows it.
    if (!ending.staysOn)
        waitpid(keeper_, nullptr, 0);
    return ending.status;
}

void Child::tellOfSignals() const {
    // Some, as `timeout` does, signal a process and at once its group. To the program alone that would be one signal.
    poll(nullptr, 0, 10);
    for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) == sizeof signal;) {
        if (signal.ssi_signo != SIGCHLD)
            send(channel_.get(), &signal, sizeof signal, MSG_NOSIGNAL);
    }
}

std::vector<char*> argumentVector(const std::vector<std::string>& command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (const std::string& word : command)
        words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    return words;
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
