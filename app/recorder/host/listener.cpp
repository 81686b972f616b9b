#include "app/recorder/host/listener.h"

#include "app/recorder/shared/text.h"

#include <sys/epoll.h>

#include <cerrno>
#include <system_error>

namespace capview::recorder {

Listener::Listener(std::uint64_t outputInode)
    : contact_{randomNumber(), randomNumber(), randomNumber(), outputInode, {}}, events_(epoll_create1(EPOLL_CLOEXEC)) {
    // Not under TMPDIR, which a program that changes its user may be unable to enter.
    ("/tmp/capview-" + hexDigits(contact_.run)).copy(contact_.socket.data(), contact_.socket.size() - 1);
    for (const bool isAbstract : {true, false}) {
        const SocketAddress address(contact_, isAbstract);
        Descriptor listening(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        const mode_t mask = umask(0111);
        const bool isBound = bind(listening.get(), address.get(), address.size) == 0;
        umask(mask);
        if (isBound && listen(listening.get(), SOMAXCONN) == 0) {
            watch(listening.get(), EPOLL_CTL_ADD, true);
            sockets_.push_back(std::move(listening));
        }
    }
    if (!events_ || sockets_.empty())
        throw std::system_error(errno, std::generic_category(), "cannot listen for the recorded program");
}

void Listener::watch(int descriptor, int operation, bool wanted) const {
    epoll_event event{.events = wanted ? std::uint32_t{EPOLLIN} : 0, .data = {}};
    epoll_ctl(events_.get(), operation, descriptor, &event);
}

void Listener::removeFile() const {
    unlink(contact_.socket.data());
}

void Listener::serve(const Handler& handler) {
    const bool wasFull = waiting_.size() >= kMostWaiting;
    for (const Descriptor& listening : sockets_) {
        while (waiting_.size() < kMostWaiting) {
            Descriptor socket(accept4(listening.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
            if (!socket)
                break;
            watch(socket.get(), EPOLL_CTL_ADD, true);
            waiting_.push_back({std::move(socket), std::chrono::steady_clock::now()});
        }
    }
    for (Connection& connection : std::exchange(waiting_, {})) {
        if (!serve(connection, handler))
            waiting_.push_back(std::move(connection));
    }
    if (const bool isFull = waiting_.size() >= kMostWaiting; isFull != wasFull) {
        for (const Descriptor& listening : sockets_)
            watch(listening.get(), EPOLL_CTL_MOD, !isFull);
    }
}

bool Listener::serve(const Connection& connection, const Handler& handler) const {
    const int socket = connection.socket.get();
    Request request{};
    const ssize_t size = recv(socket, &request, sizeof request, 0);
    if (size < 0 && errno == EAGAIN)
        return std::chrono::steady_clock::now() - connection.since > std::chrono::seconds(10);
    ucred peer{};
    socklen_t peerSize = sizeof peer;
    if (size == sizeof request && request.key == contact_.requestKey &&
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &peerSize) == 0) {
        Descriptor file;
        Reply reply = handler(request, peer.pid, file);
        reply.key = contact_.replyKey;
        reply.now = readClock(Clock::Monotonic);
        answer(socket, reply, file);
    }
    return true;
}

} // namespace capview::recorder
