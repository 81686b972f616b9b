#pragma once

#include "model/profile/profile.h"

/// A compiler may inline a function in one place and call it in another.
namespace capview {

/// Whether all the calls of a node, or of a row of the list, were compiled into their callers.
inline bool isInlined(const FunctionTable& names, FunctionId function, std::uint8_t marks) {
    return names.has(function, Trait::Inlined) && !(marks & ReallyCalled);
}

/// Sets `ReallyCalled` from the sites. Without any inlined site, nothing tells one call from another.
void markRealCalls(Profile& profile);

} // namespace capview
