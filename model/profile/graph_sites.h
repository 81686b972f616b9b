#pragma once

#include "model/profile/profile.h"

namespace capview {

/// The lines and instructions of one function of a call graph or a flat profile, with a cost for each metric.
/// Each list is in order of place. The files' names are valid for as long as the profile is.
struct FunctionSites {
    struct Costs {
        std::vector<Cost> self;
        /// With the calls made here. Where these recurse it is an upper bound, and at most the function's total.
        std::vector<Cost> total;
    };
    struct Call {
        Count calls = 0; ///< May be `kUnknown`.
        std::vector<Cost> costs;
        bool isInlined = false;
    };
    struct Jump {
        Count taken = 0, reached = 0;
    };

    std::map<CodePlace, Costs> costs;
    std::map<std::pair<CodePlace, FunctionId>, Call> calls; ///< By place and callee.
    std::map<std::pair<CodePlace, CodePlace>, Jump> jumps;  ///< By place and target.
};

enum class SiteDetail {
    Lines, ///< All addresses are 0, and there are no jumps.
    Instructions
};

/// Sums a function's sites over some sections. The first call for a callgrind file reads it again, which takes longer
/// than loading did, and throws an `Error` if the file is no longer the same. Later calls are quick.
FunctionSites sitesOf(const Profile& profile, std::span<const std::size_t> sections, FunctionId function,
                      SiteDetail detail, Progress& progress);

} // namespace capview
