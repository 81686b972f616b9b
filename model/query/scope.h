#pragma once

#include "model/profile/profile.h"

namespace capview {

/// Which sections of a profile to look at, as one.
struct Scope {
    std::string name;
    std::vector<std::size_t> sections;

    bool isMerged() const { return sections.size() > 1; }
    bool operator==(const Scope&) const = default;
};

Scope sectionScope(const Profile& profile, std::size_t section);
/// "All threads" of a dump.
Scope dumpScope(const Profile& profile, std::size_t dump);
/// "All dumps", without those that a later one repeats, or that a peak stands for.
Scope wholeScope(const Profile& profile);
/// Like `wholeScope`, for the file's last run alone.
Scope lastRunScope(const Profile& profile);
/// Where a look starts: the heaviest thread of the last dump that has any cost.
Scope openingScope(const Profile& profile);

Cost totalOf(const Profile& profile, const Scope& scope, std::size_t metric);

} // namespace capview
