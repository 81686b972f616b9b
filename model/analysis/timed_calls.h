#pragma once

#include "model/profile/profile.h"

namespace capview {

/// One call of one thread.
struct TimedCall {
    std::size_t section = 0;
    Span span;

    Time length() const { return span.end - span.start; }
};

/// Whether the profile says when single calls ran.
bool hasTimedCalls(const Profile& profile);
/// The longest calls of a function in those sections, longest first.
std::vector<TimedCall> slowestCallsOf(const Profile& profile, std::span<const std::size_t> sections,
                                      FunctionId function, std::size_t most);

} // namespace capview
