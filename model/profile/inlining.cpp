#include "model/profile/inlining.h"

namespace capview {
namespace {

bool hasInlinedSite(const SiteTable& sites) {
    for (SiteId site = 0; site < sites.size(); ++site)
        if (sites[site].isInlined)
            return true;
    return false;
}

} // namespace

void markRealCalls(Profile& profile) {
    if (!hasInlinedSite(profile.sites))
        return;
    enum Seen : std::uint8_t { Inlined = 1, Called = 2 };
    for (Section& section : profile.sections) {
        CallTree& tree = section.tree;
        const SitePaths& paths = section.sitePaths;
        std::vector<std::uint8_t> seen(tree.size());
        for (SitePathId path = 0; path < paths.size(); ++path) {
            const SiteId site = paths.site[path];
            seen[paths.node[path]] |= site != kNoSite && profile.sites[site].isInlined ? Inlined : Called;
        }
        for (NodeId node = 1; node < tree.size(); ++node)
            if (seen[node] != Inlined && profile.functions.has(tree.function[node], Trait::Inlined))
                tree.marks[node] |= ReallyCalled;
    }
}

} // namespace capview
