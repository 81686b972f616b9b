#include "app/recorder/library/process.h"

#include "app/recorder/library/x86_64/processor.h"
#include "app/recorder/shared/files.h"
#include "app/recorder/shared/handshake.h"

#include <poll.h>
#include <sys/mman.h>

#include <cerrno>

namespace capview::recorder {
namespace {

/// Never freed: threads may go on making calls while the process ends.
struct Process {
    Segment segment;
    std::optional<SocketAddress> collector;
    std::uint32_t* notForked;
    bool wasForked = false;
};

constinit std::atomic<Process*> process = nullptr;
constinit std::pair<dev_t, ino_t> errorOutput;

std::pair<dev_t, ino_t> identityOfErrorOutput() {
    struct stat status{};
    fstat(STDERR_FILENO, &status);
    return {status.st_dev, status.st_ino};
}

/// Without an answer the program runs on, and writes its own dump when it ends.
void announceTo(const SocketAddress& collector) {
    const timeval patience{.tv_sec = 10};
    const Descriptor connection(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
        setsockopt(connection.get(), SOL_SOCKET, option, &patience, sizeof patience);
    Announcement message{recording().token, segment().id()};
    if (connect(connection.get(), collector.get(), collector.size) == 0 && isSameUser(connection.get()) &&
        send(connection.get(), &message, sizeof message, MSG_NOSIGNAL) > 0)
        TEMP_FAILURE_RETRY(recv(connection.get(), &message, sizeof message, 0));
}

} // namespace

bool isRecording() {
    return process != nullptr;
}

const Segment& segment() {
    return process.load()->segment;
}

const std::uint32_t* notForkedMask() {
    return process.load()->notForked;
}

bool wasForked() {
    return process.load()->wasForked;
}

bool beginRecording(NodeIndex nodeCapacity, const std::string& collector) {
    auto created = Segment::create(nodeCapacity);
    void* page = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!created || page == MAP_FAILED)
        return false;
    madvise(page, kPageSize, MADV_WIPEONFORK);
    auto* own = new Process{std::move(*created), {}, static_cast<std::uint32_t*>(page)};
    *own->notForked = ~0U;
    if (!collector.empty())
        own->collector.emplace(collector);
    process = own;
    return true;
}

void publishRecording() {
    recording().magic = Recording::kMagic;
    if (const auto& collector = process.load()->collector)
        announceTo(*collector);
}

void adoptFork() {
    Process& own = *process;
    {
        const auto created = Segment::create(recording().nodeCapacity);
        if (created)
            (*created)->inherit(recording());
        if (!created || !own.segment.replaceWith(*created)) {
            process = nullptr;
            return complain({"a forked process is not recorded: there is no shared memory for it"});
        }
    }
    *own.notForked = ~0U;
    own.wasForked = true;
    publishRecording();
    // The wait for `capview record` is not the program's time.
    recording().restartedAt = recording().stoppedAt = readClock(recording().program.clock);
}

void noteErrorOutput() {
    errorOutput = identityOfErrorOutput();
}

void complain(std::initializer_list<std::string_view> parts) {
    // The program may have closed it, and opened a file of its own under that number.
    if (identityOfErrorOutput() != errorOutput)
        return;
    // Writing to a pipe that nobody reads would end the program.
    pollfd output{STDERR_FILENO, POLLOUT, 0};
    if (poll(&output, 1, 0) < 0 || (output.revents & (POLLERR | POLLHUP | POLLNVAL)))
        return;
    writeAll(STDERR_FILENO, "capprof: ");
    for (const std::string_view part : parts)
        writeAll(STDERR_FILENO, part);
    writeAll(STDERR_FILENO, "\n");
}

} // namespace capview::recorder
