#pragma once

#include "model/profile/site_log.h"

#include <utility>

namespace capview::callgrind {

/// Follows the positions in a callgrind file's lines, and logs what happens at each.
class SiteFollower {
public:
    /// The value of a `positions:` line.
    void readHeader(std::string_view kinds);
    /// A cost line's positions, which may be relative to those of the line before.
    void moveTo(std::string_view words, std::string_view file);
    /// What follows `jump=` or `jcnd=`. The next line gives the place that it starts from.
    void readJump(std::string_view words, bool isConditional, std::string_view targetFile);

    /// Logs an entry at the current place, and the jump that was waiting for a place.
    void add(GraphRow function, SiteLog::Entry entry);
    /// Those of a part of the file.
    SiteLog takeLog() { return std::exchange(log_, {}); }
    SiteLog& log() { return log_; }

private:
    enum class Kind { Line, Address, Other };

    CodePlace placeIn(std::string_view words, std::string_view file) const;

    std::vector<Kind> kinds_{Kind::Line};
    CodePlace place_;
    std::optional<SiteLog::Entry> jump_;
    SiteLog log_;
};

} // namespace capview::callgrind
