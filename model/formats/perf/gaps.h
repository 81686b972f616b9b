#pragma once

#include "model/text/units.h"

/// What both of perf's forms say of the gaps in a recording.
namespace capview::perf {

/// In percent. Fewer cut stacks or less unnamed code are no reason for a notice: they show under their own names.
constexpr double kLeastNoticed = 0.5;

inline std::string lossNotice(Count lost, Count kept) {
    return "perf lost " + counted(lost, "sample") + " (" + formatShare(shareOf(lost, lost + kept)) +
           "), which came faster than it could write them; the figures are too low by about that share";
}

} // namespace capview::perf
