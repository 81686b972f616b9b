#pragma once

#include "model/compare/function_matching.h"
#include "model/query/transforms.h"

#include <array>

namespace capview {

/// The transforms as each side of a comparison needs them, before and after: both then act on the same functions of
/// the `shared` table, wherever those were on each side. Where a side lacks a function, no namesake stands in for it.
std::array<std::vector<Transform>, 2> forEachSide(std::span<const Transform> transforms, const FunctionTable& before,
                                                  const FunctionTable& after, const FunctionTable& shared,
                                                  const CommonIds& ids);

} // namespace capview
