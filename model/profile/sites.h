#pragma once

#include "model/profile/call_tree.h"
#include "model/profile/id_map.h"

#include <deque>
#include <string>

/// Where in the code a cost arose.
namespace capview {

using SiteId = std::uint32_t;
using FileId = std::uint32_t;
constexpr SiteId kNoSite = ~SiteId{0};

/// A line or an instruction of a function. What is not known is 0.
struct Site {
    FunctionId function = kNoFunction;
    FileId file = 0;
    std::uint32_t line = 0;
    bool isInlined = false;    ///< The code lies in the function's caller.
    std::uint64_t address = 0; ///< As the module's file has it, wherever that was loaded.

    bool operator==(const Site&) const = default;
};

/// Every site of a profile, stored once.
class SiteTable {
public:
    FileId internFile(std::string_view path);
    SiteId intern(const Site& site);

    std::size_t size() const { return sites_.size(); }
    const Site& operator[](SiteId site) const { return sites_[site]; }
    std::string_view path(FileId file) const { return files_[file]; }

private:
    struct SiteHash {
        std::size_t operator()(const Site& site) const {
            return Scramble()(Scramble()(std::uint64_t{site.function} << 32 | site.line) + site.address + site.file);
        }
    };

    std::vector<Site> sites_;
    IdMap<Site, SiteId, SiteHash> ids_;
    std::deque<std::string> files_ = std::deque<std::string>(1);
    tsl::robin_map<std::string_view, FileId> fileIds_;
};

using SitePathId = std::uint32_t;
constexpr SitePathId kNoSitePath = ~SitePathId{0};

/// A section's call paths once more, told apart by the site in each call. Callers come before their callees. The total
/// of a site is the self cost of all the paths that pass through it.
struct SitePaths {
    std::vector<SitePathId> caller;      ///< `kNoSitePath` where no caller has a site.
    std::vector<SiteId> site;            ///< `kNoSite` for a call without one.
    std::vector<NodeId> node;            ///< In the section's tree.
    std::vector<std::vector<Cost>> self; ///< One per metric, unless there are no paths.

    SitePathId size() const { return static_cast<SitePathId>(site.size()); }
};

} // namespace capview
