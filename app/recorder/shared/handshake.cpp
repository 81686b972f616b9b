#include "app/recorder/shared/handshake.h"

#include <sys/random.h>

#include <cerrno>
#include <charconv>
#include <cstring>

namespace capview::recorder {
namespace {

/// A `Reply`, with room for a descriptor.
struct Envelope {
    explicit Envelope(Reply& reply) : part{&reply, sizeof reply} {}
    Envelope(const Envelope&) = delete;
    Envelope& operator=(const Envelope&) = delete;

    iovec part;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

std::optional<Reply> exchange(const SocketAddress& address, const Request& request, Descriptor& file) {
    const timeval patience{.tv_sec = 30};
    const Descriptor connection(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO})
        setsockopt(connection.get(), SOL_SOCKET, option, &patience, sizeof patience);
    Reply reply{};
    Envelope envelope(reply);
    if (TEMP_FAILURE_RETRY(connect(connection.get(), address.get(), address.size)) != 0 ||
        send(connection.get(), &request, sizeof request, MSG_NOSIGNAL) < 0 ||
        TEMP_FAILURE_RETRY(recvmsg(connection.get(), &envelope.message, MSG_CMSG_CLOEXEC)) != sizeof reply)
        return std::nullopt;
    int number = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&envelope.message); header && header->cmsg_type == SCM_RIGHTS)
        std::memcpy(&number, CMSG_DATA(header), sizeof number);
    file = Descriptor(number);
    reply.error.back() = '\0';
    return reply;
}

} // namespace

Contact Contact::fromText(std::string_view text) {
    Contact contact{};
    for (std::uint64_t* number : {&contact.requestKey, &contact.replyKey, &contact.run, &contact.outputInode}) {
        const auto [end, error] = std::from_chars(text.begin(), text.end(), *number);
        if (error != std::errc() || end == text.end())
            return {};
        text = {end + 1, text.end()};
    }
    text.copy(contact.socket.data(), contact.socket.size() - 1);
    return contact;
}

std::string Contact::toText() const {
    std::string text;
    for (const std::uint64_t number : {requestKey, replyKey, run, outputInode})
        text.append(std::to_string(number)) += ',';
    return text + socket.data();
}

SocketAddress::SocketAddress(const Contact& contact, bool isAbstract) {
    const std::size_t length = strnlen(contact.socket.data(), contact.socket.size());
    std::memcpy(address.sun_path + isAbstract, contact.socket.data(), length);
    size = offsetof(sockaddr_un, sun_path) + 1 + length;
}

std::optional<Reply> ask(const Contact& contact, Request request, Descriptor* file) {
    request.key = contact.requestKey;
    for (const bool isAbstract : {true, false}) {
        Descriptor received;
        const auto reply = contact ? exchange({contact, isAbstract}, request, received) : std::nullopt;
        if (reply && reply->key == contact.replyKey) {
            if (file)
                *file = std::move(received);
            return reply;
        }
    }
    return std::nullopt;
}

void answer(int connection, Reply reply, const Descriptor& file) {
    Envelope envelope(reply);
    const int number = file.get();
    cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
    header->cmsg_len = CMSG_LEN(sizeof number);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &number, sizeof number);
    if (file && sendmsg(connection, &envelope.message, MSG_NOSIGNAL) > 0)
        return;
    send(connection, &reply, sizeof reply, MSG_NOSIGNAL);
}

std::uint64_t randomNumber() {
    std::uint64_t number = 0;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = static_cast<std::uint64_t>(getpid()) << 40 ^ readClock(Clock::Monotonic);
    return number;
}

} // namespace capview::recorder
