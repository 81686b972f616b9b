#include "app/recorder/host/collector.h"

#include "app/recorder/shared/dump.h"
#include "app/recorder/shared/handshake.h"
#include "app/recorder/shared/snapshot.h"
#include "app/recorder/shared/symbols.h"

#include <random>
#include <system_error>

namespace capview::recorder {

Collector::Collector(std::string outputPath)
    : outputPath_(std::move(outputPath)),
      socketName_("capview-" + std::to_string(getpid()) + '-' + hexadecimal(std::random_device()())),
      socket_(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    const SocketAddress address(socketName_);
    if (!socket_ || bind(socket(), address.get(), address.size) != 0 || listen(socket(), SOMAXCONN) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot listen for the recorded program");
}

void Collector::acceptWaiting() {
    while (const Descriptor connection{accept4(socket(), nullptr, nullptr, SOCK_CLOEXEC)}) {
        const timeval patience{.tv_sec = 2};
        setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        Announcement message{};
        if (!isSameUser(connection.get()) || recv(connection.get(), &message, sizeof message, 0) != sizeof message)
            continue;
        // In another IPC namespace the number means other memory. That process then writes its own dump.
        if (auto segment = Segment::attach(static_cast<int>(message.segment));
            segment && (*segment)->token == message.token) {
            (*segment)->collected = true;
            segments_.push_back(std::move(*segment));
            ++summary_.seen;
        }
    }
}

void Collector::serve(int mainProcess) {
    acceptWaiting();
    // All first, since a dump takes time.
    for (const Segment& segment : segments_) {
        if (!segment.isShared())
            segment->stop();
    }
    for (Segment& segment : std::exchange(segments_, {})) {
        if (segment->process == mainProcess || segment->state().running() || segment.isShared())
            segments_.push_back(std::move(segment));
        else
            dump(segment);
    }

    // A killed process cannot tell its threads' names any more.
    if (const auto now = std::chrono::steady_clock::now(); now - namesRead_ > std::chrono::milliseconds(250)) {
        namesRead_ = now;
        for (const Segment& segment : segments_)
            refreshThreadNames(*segment);
    }
}

Collector::Summary Collector::finish(int mainProcess) {
    acceptWaiting();
    socket_ = Descriptor();
    for (const Segment& segment : segments_) {
        if (segment->process == mainProcess || !segment.isShared())
            segment->stop();
    }
    for (const Segment& segment : segments_) {
        // One that outlives the program adds a later dump of its own when it ends, which then replaces this one.
        segment->collected = false;
        if (segment->process != mainProcess)
            dump(segment,
                 segment.isShared() ? "Process " + std::to_string(segment->process) + " was still running." : "");
    }
    for (const Segment& segment : segments_) {
        if (segment->process == mainProcess)
            dump(segment);
    }
    segments_.clear();
    return summary_;
}

void Collector::dump(const Segment& segment, const std::string& notice) {
    for (const ModuleRecord& module : segment->usedModules())
        summary_.modules.emplace(segment->textAt(module.name));
    const DumpResult result = appendDump(segment, outputPath_, notice);
    if (!result.error.empty()) {
        summary_.errors.insert(result.error);
    } else if (result.paths > 0) {
        ++summary_.processes;
        summary_.threads += result.threads;
        summary_.paths += result.paths;
    }
    if (result.paths > 0 || segment->lostCalls > 0)
        summary_.notices.insert(result.notices.begin(), result.notices.end());
}

} // namespace capview::recorder
