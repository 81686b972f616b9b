#pragma once

#include "app/cli/options.h"
#include "model/compare/comparison.h"

/// What `diff` and `export --against` share.
namespace capview::cli {

/// The last run of each profile under the options, before and after, without the transforms.
std::array<SharedSlice, 2> sidesOf(const SharedProfile& oldProfile, const SliceOptions& oldOptions,
                                   const SharedProfile& newProfile, const SliceOptions& newOptions);

std::vector<FunctionId> functionsOf(const Comparison& comparison);

} // namespace capview::cli
