#pragma once

#include "app/recorder/shared/clock.h"
#include "app/recorder/shared/files.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How `capview record` and the processes below it talk. A process connects, sends a `Request` and waits for the
// `Reply`. Nothing here allocates, but for turning a `Contact` into text.

namespace capview::recorder {

constexpr const char* kCollectorVariable = "CAP_COLLECTOR";
constexpr const char* kOutputVariable = "CAP_OUTPUT";
/// Empty if no functions are to be patched. Else it starts with a separator, since it may name no further module.
constexpr const char* kFunctionsVariable = "CAP_FUNCTIONS";
constexpr const char* kImportsVariable = "CAP_IMPORTS";
constexpr const char* kCallersVariable = "CAP_CALLERS";
/// Separates the module names in a variable; no file name can hold it.
constexpr char kNameSeparator = '/';
/// AddressSanitizer refuses to run after a preloaded library, lest that replace malloc. The recorder does not.
constexpr const char* kAsanAllowsPreloading = "verify_asan_link_order=0";
/// The name of the process that starts the program, and holds the recordings.
constexpr const char* kKeeperName = "cap-keeper";

/// How to reach the collector of one run; all zeros where there is none.
///
/// Anybody can reach its sockets, and a program may change its user. So each end proves itself with a key, which only
/// the run's processes find in their environment.
struct Contact {
    std::uint64_t requestKey;
    std::uint64_t replyKey;
    std::uint64_t run;
    /// Tells the run's file from that of a later run, which takes over its name.
    std::uint64_t outputInode;
    /// A socket's file, and the name of an abstract one. The first serves in another network namespace, the second
    /// under another root folder.
    std::array<char, sizeof(sockaddr_un::sun_path) - 2> socket;

    static Contact fromText(std::string_view text);
    std::string toText() const;
    explicit operator bool() const { return socket[0] != '\0'; }
};

struct SocketAddress {
    SocketAddress(const Contact& contact, bool isAbstract);
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

    sockaddr_un address{AF_UNIX, {}};
    socklen_t size;
};

struct Request {
    enum Kind : std::uint64_t {
        Memory,  ///< Wants a file for a recording of `value` nodes.
        Hold,    ///< Got none, and has made the System V memory with the id `value`.
        LeftOut, ///< Has no memory at all.
        Plan,    ///< Wants a file with the plan for `module` of the recording whose token is `value`.
        Dump,    ///< Wants a dump of the recording whose token is `value`.
        End,     ///< The same, for the last time.
    };
    Kind kind;
    std::uint64_t value = 0;
    std::uint64_t module = 0;
    std::uint64_t key = 0;
};

struct Reply {
    std::uint64_t key;
    Ticks now; ///< On the collector's monotonic clock.
    std::uint64_t paths;
    std::array<char, 128> error;
};

/// Nothing if the collector cannot be reached. `file` takes the descriptor that comes with the reply, if any.
std::optional<Reply> ask(const Contact& contact, Request request, Descriptor* file = nullptr);
/// Sends a descriptor along, if there is one.
void answer(int connection, Reply reply, const Descriptor& file);

std::uint64_t randomNumber();

} // namespace capview::recorder
