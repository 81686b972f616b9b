#pragma once

#include "app/recorder/shared/handshake.h"

#include <chrono>
#include <functional>
#include <vector>

namespace capview::recorder {

/// The collector's end of the handshake. It never waits for a process.
class Listener {
public:
    static constexpr std::size_t kMostWaiting = 32;
    /// Gets the request, the id of the process that made it, and a place for a descriptor to send along.
    using Handler = std::function<Reply(const Request&, int, Descriptor&)>;

    /// Throws if there is no socket to be had.
    explicit Listener(std::uint64_t outputInode);

    const Contact& contact() const { return contact_; }
    /// Readable when there is something to `serve`.
    int descriptor() const { return events_.get(); }
    void serve(const Handler& handler);
    /// Not left to the destructor, because the process that makes a listener is not the last to use it.
    void removeFile() const;

private:
    struct Connection {
        Descriptor socket;
        std::chrono::steady_clock::time_point since;
    };

    void watch(int descriptor, int operation, bool wanted) const;
    /// Returns whether the connection is done with.
    bool serve(const Connection& connection, const Handler& handler) const;

    Contact contact_;
    Descriptor events_;
    std::vector<Descriptor> sockets_;
    std::vector<Connection> waiting_;
};

} // namespace capview::recorder
