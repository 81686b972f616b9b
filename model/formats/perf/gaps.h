#pragma once

#include "model/profile/profile.h"
#include "model/text/units.h"

/// What both of perf's forms say of the gaps in a recording.
namespace capview::perf {

/// In percent. Fewer cut stacks or less unnamed code are no reason for a notice: they show under their own names.
constexpr double kLeastNoticed = 0.5;

/// Once the profile has its dumps. One that lacks a hundredth of its samples is not to pass for a faster run.
inline void noteLosses(Profile& profile, Count lost, Count kept) {
    if (lost == 0)
        return;
    const Share share = shareOf(lost, lost + kept);
    profile.notices.add("perf lost " + counted(lost, "sample") + " (" + formatShare(share) +
                        "), which came faster than it could write them; the figures are too low by about that share");
    for (Dump& dump : profile.dumps)
        dump.isIncomplete = share >= 1;
}

} // namespace capview::perf
