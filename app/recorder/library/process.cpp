#include "app/recorder/library/process.h"

#include "app/recorder/library/x86_64/processor.h"
#include "app/recorder/shared/files.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace capview::recorder {
namespace {

/// Never freed: threads may go on making calls while the process ends.
struct Process {
    Segment segment;
    std::uint32_t* notForked;
    /// Its addresses stay taken, since a fork from a signal handler can return into a probe that writes there.
    std::optional<Segment> parents;
};

constinit std::atomic<Process*> process = nullptr;
constinit std::pair<dev_t, ino_t> errorOutput;

std::pair<dev_t, ino_t> identityOfErrorOutput() {
    struct stat status{};
    fstat(STDERR_FILENO, &status);
    return {status.st_dev, status.st_ino};
}

/// For a forked child that has no way to the socket: leaves the id where the collector looks, in the parent's memory.
void offerThrough(const Segment& parent, const Segment& segment) {
    const int offer = segment.id() + 1;
    bool isOffered = false;
    for (int waited = 0; waited < 10'000 && !segment->collected && (!isOffered || parent->offer == offer); ++waited) {
        if (int none = 0; !isOffered)
            isOffered = parent->offer.compare_exchange_strong(none, offer);
        poll(nullptr, 0, 1);
    }
}

/// Memory that the collector holds; or else, if there is no collector, memory that the process dumps by itself.
std::optional<Segment> obtainSegment(NodeIndex nodeCapacity, const Contact& collector, const Segment* parent) {
    nodeCapacity = std::min<std::uint64_t>(nodeCapacity, affordableNodes());
    Descriptor file;
    const Ticks asked = readClock(Clock::Monotonic);
    const std::optional<Reply> reply = ask(collector, {Request::Memory, nodeCapacity}, &file);
    if (reply)
        alignMonotonicClock(asked, reply->now);
    if (auto segment = file ? Segment::map(file.get()) : std::nullopt)
        return segment;
    file = Descriptor();

    auto segment = Segment::createSystemV(nodeCapacity);
    if (!reply && !(parent && hasCollector()))
        return segment ? std::move(segment) : Segment::createUnnamed(nodeCapacity);
    if (segment) {
        (*segment)->program.collector = collector;
        if (reply)
            ask(collector, {Request::Hold, static_cast<std::uint64_t>(segment->id())});
        else
            offerThrough(*parent, *segment);
        if ((*segment)->collected)
            return segment;
    }
    if (reply)
        ask(collector, {Request::LeftOut});
    else
        ++(*parent)->lostChildren;
    return std::nullopt;
}

/// In another namespace of process ids, the keeper's means nothing.
void checkKeeper() {
    if (recording().process != getpid())
        recording().keeper = 0;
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
    return process.load()->parents.has_value();
}

bool hasCollector() {
    return recording().collected && (!recording().keeper || kill(recording().keeper, 0) == 0 || errno != ESRCH);
}

std::uint64_t affordableNodes() {
    rlimit space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return space.rlim_cur / 32 / sizeof(Node);
}

bool beginRecording(NodeIndex nodeCapacity, const Contact& collector) {
    auto created = obtainSegment(nodeCapacity, collector, nullptr);
    void* page = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!created || page == MAP_FAILED)
        return false;
    madvise(page, kPageSize, MADV_WIPEONFORK);
    auto* own = new Process{std::move(*created), static_cast<std::uint32_t*>(page)};
    *own->notForked = ~0U;
    process = own;
    checkKeeper();
    return true;
}

void adoptFork(bool isRunning) {
    Process& own = *process;
    own.parents.reset();
    auto created = obtainSegment(recording().nodeCapacity, recording().program.collector, &own.segment);
    if (created) {
        created->inherit(own.segment);
        // The wait for `capview record` is not the program's time.
        (*created)->restartedAt = (*created)->stoppedAt = readClock(recording().program.clock);
        (*created)->stateWord = State::of(0, isRunning).word;
    } else if (!recording().collected) {
        ++recording().lostChildren;
    }
    own.segment.blank();
    if (!created) {
        process = nullptr;
        return;
    }
    own.parents = std::exchange(own.segment, std::move(*created));
    *own.notForked = ~0U;
    checkKeeper();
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
