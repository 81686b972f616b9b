#pragma once

#include "model/profile/profile.h"

namespace capview::callgrind {

/// What the `key: value` lines before a part of a callgrind file say. A later part keeps what it does not restate.
struct Header {
    /// A column of costs.
    struct Event {
        std::size_t metric;
        Cost factor; ///< From the file's unit to the metric's.
    };

    std::string creator, command, process, part, thread;
    std::size_t positions = 1;
    std::vector<Event> events;
    bool countsCalls = true;
    Facts facts; ///< Of this part alone.

    /// Takes in one line, adding to `metrics` the events that are new.
    void read(std::string_view key, std::string_view value, std::vector<Metric>& metrics);

    std::string program() const;
    std::string label(std::size_t partNumber) const;

private:
    void readEvents(std::string_view names, std::vector<Metric>& metrics);

    std::map<std::string, std::string, std::less<>> longNames_;
};

/// The key of a `key: value` line; empty for any other line.
std::string_view keyOf(std::string_view line);

} // namespace capview::callgrind
