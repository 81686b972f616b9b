#pragma once

#include "model/query/scope.h"

namespace capview {

/// The `most` heaviest sections in the file's order, after their dumps if the file has several. A peak counts as
/// heaviest. A section that names no code, such as a snapshot with only a sum, is left out.
std::vector<Scope> heaviestScopesOf(const Profile& profile, std::size_t metric, std::size_t most);

} // namespace capview
