#pragma once

#include "model/query/slice.h"

namespace capview {

/// One call of one thread.
struct TimedCall {
    std::size_t section = 0;
    Span span;
    Time length = span.length(); ///< Without the recorder's own time.
};

/// Whether the profile says when single calls ran.
bool hasTimedCalls(const Profile& profile);
/// The longest calls of a function in those sections, longest first.
std::vector<TimedCall> slowestCallsOf(const Profile& profile, std::span<const std::size_t> sections,
                                      FunctionId function, std::size_t most);
/// The longest of the calls that a node of the slice stands for, if any is known.
std::optional<TimedCall> slowestCallAt(const Slice& slice, NodeId node);

} // namespace capview
