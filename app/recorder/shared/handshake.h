#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

// How `capview record` and the processes below it find each other. Each process connects, sends an `Announcement`
// and waits for the connection to close, by when `record` has attached to its memory and can outlive it.

namespace capview::recorder {

constexpr const char* kCollectorVariable = "CAP_COLLECTOR";
constexpr const char* kOutputVariable = "CAP_OUTPUT";
constexpr const char* kImportsVariable = "CAP_IMPORTS";
constexpr const char* kCallersVariable = "CAP_CALLERS";
/// Separates the module names in a variable; no file name can hold it.
constexpr char kNameSeparator = '/';
/// AddressSanitizer refuses to run after a preloaded library, lest that replace malloc. The recorder does not.
constexpr const char* kAsanAllowsPreloading = "verify_asan_link_order=0";

struct Announcement {
    std::uint64_t token;
    std::int64_t segment;
};

/// A name in the abstract namespace, which leaves no file behind.
struct SocketAddress {
    explicit SocketAddress(std::string_view name) {
        name = name.substr(0, sizeof address.sun_path - 1);
        std::ranges::copy(name, address.sun_path + 1);
        size = offsetof(sockaddr_un, sun_path) + 1 + name.size();
    }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

    sockaddr_un address{AF_UNIX, {}};
    socklen_t size;
};

/// Anybody can reach such a name, so both ends check who is at the other.
inline bool isSameUser(int connection) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

} // namespace capview::recorder
