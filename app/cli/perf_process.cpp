#include "app/cli/perf_process.h"

#include "app/recorder/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

namespace capview::cli {
namespace {

using recorder::Descriptor;

[[noreturn]] void execute(const Arguments& command, int output, int errors, int control) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    fcntl(control, F_SETFD, 0);
    // The user's own settings for perf could change what is recorded.
    setenv("PERF_CONFIG", "/dev/null", 1);
    const std::vector<char*> words = recorder::argumentVector(command);
    execv(words[0], words.data());
    _exit(EXIT_FAILURE);
}

} // namespace

PerfProcess::PerfProcess(Arguments command, int process) : errors_(memfd_create("perf-errors", MFD_CLOEXEC)) {
    const auto failure = [] { return std::system_error(errno, std::generic_category(), "cannot run perf"); };
    std::array<int, 2> output{}, control{};
    if (!errors_ || pipe2(output.data(), O_CLOEXEC) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control.data()) != 0)
        throw failure();
    output_ = Descriptor(output[0]);
    control_ = Descriptor(control[0]);
    fcntl(output_.get(), F_SETPIPE_SZ, 1 << 20);
    {
        const Descriptor perfsOutput(output[1]), perfsControl(control[1]);
        const std::string number = std::to_string(control[1]);
        command.insert(command.begin() + 1,
                       {"record", "--pid", std::to_string(process), "--control", "fd:" + number + "," + number});
        id_ = fork();
        if (id_ < 0)
            throw failure();
        if (id_ == 0)
            execute(command, output[1], errors_.get(), control[1]);
    }
    // perf answers once it is sampling. Before that it lists what the process has mapped, which may fill the pipe.
    constexpr std::string_view kQuestion = "enable\n";
    send(control_.get(), kQuestion.data(), kQuestion.size(), MSG_NOSIGNAL);
    std::array<pollfd, 2> watched{{{control_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
    std::array<char, 65536> block{};
    while (poll(watched.data(), watched.size(), -1) < 0 || !watched[0].revents) {
        if (const ssize_t size = watched[1].revents ? ::read(output_.get(), block.data(), block.size()) : -1; size > 0)
            early_.append(block.data(), size);
        else if (size == 0)
            watched[1].fd = -1;
    }
    hasStarted_ = recv(control_.get(), block.data(), block.size(), 0) > 0;
    if (!hasStarted_)
        finish();
}

PerfProcess::~PerfProcess() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

void PerfProcess::stop() const {
    kill(id_, SIGINT);
}

std::size_t PerfProcess::read(std::span<char> room) {
    if (const std::size_t size = early_.copy(room.data(), room.size()); size > 0) {
        early_.erase(0, size);
        return size;
    }
    for (pollfd output{output_.get(), POLLIN, 0}; end_;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(*end_ - Clock::now()).count();
        if (left <= 0) {
            stop();
            end_.reset();
        } else if (poll(&output, 1, static_cast<int>(std::min<std::int64_t>(left, 60'000))) > 0) {
            break;
        }
    }
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(::read(output_.get(), room.data(), room.size())), 0);
}

bool PerfProcess::finish() {
    // It is not reaped yet, so that `stop` can never hit another process.
    siginfo_t ending{};
    TEMP_FAILURE_RETRY(waitid(P_PID, id_, &ending, WEXITED | WNOWAIT));
    return ending.si_status == (ending.si_code == CLD_EXITED ? 0 : SIGINT);
}

std::string PerfProcess::complaints() const {
    std::string text(4000, '\0');
    text.resize(std::max<ssize_t>(pread(errors_.get(), text.data(), text.size(), 0), 0));
    return text;
}

} // namespace capview::cli
