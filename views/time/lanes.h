#pragma once

#include "model/query/scope.h"

#include <QString>

namespace capview {

/// A thread that has times.
struct Lane {
    std::size_t section = 0;
    std::string label;
    std::string group; ///< `worker ×16`; empty if it is in none.
    TimeRange life;
};

/// For those of the sections that have times, in the sidebar's groups.
std::vector<Lane> lanesOf(const Profile& profile, std::span<const std::size_t> sections);
TimeRange extentOf(std::span<const Lane> lanes);

/// Rich text about a dump's process: its id, its parent and its command. Empty if they are not known.
QString processText(const Profile& profile, const Dump& dump);

} // namespace capview
