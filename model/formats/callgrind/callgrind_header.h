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
    std::vector<Event> events;
    std::vector<std::string> formulas; ///< The definitions of events that are sums of others.
    Facts facts;                       ///< Of this part alone.

    /// Takes in one line, adding the events that are new to the profile's metrics.
    void read(std::string_view key, std::string_view value, Profile& profile);

    bool isValgrinds() const { return creator.starts_with("callgrind"); }
    /// Cachegrind gives neither its name nor a version.
    bool isCachegrinds() const { return hasCachegrindsEvents_ && !command.empty() && !hasCallgrindsKeys_; }
    bool isXdebugs() const { return creator.starts_with("xdebug"); }
    bool isOurs() const { return creator.starts_with("CapView"); }
    bool isStackprofs() const { return creator == "stackprof"; }
    bool countsCalls() const { return !deniesCalls_ && !isSamplers_; }
    bool expectsNegativeCosts() const;
    std::string program() const;
    std::string label(std::size_t partNumber) const;

private:
    void readEvents(std::string_view names, Profile& profile);

    std::map<std::string, std::string, std::less<>> longNames_;
    bool isDifference_ = false, deniesCalls_ = false, isSamplers_ = false;
    bool hasCachegrindsEvents_ = false, hasCallgrindsKeys_ = false;
};

/// The key of a `key: value` line; empty for any other line.
std::string_view keyOf(std::string_view line);

} // namespace capview::callgrind
