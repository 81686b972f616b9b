#include "app/cli/sides.h"

#include <algorithm>

namespace capview::cli {

std::array<SharedSlice, 2> sidesOf(const SharedProfile& oldProfile, const SliceOptions& oldOptions,
                                   const SharedProfile& newProfile, const SliceOptions& newOptions) {
    const SharedSlice after =
        Answer(newOptions.queryOf(newProfile, lastRunScope(*newProfile), newProfile->defaultMetric)).slice();
    const std::size_t metric = counterpartMetric(*newProfile, after->metricIndex(), *oldProfile);
    return {Answer(oldOptions.queryOf(oldProfile, lastRunScope(*oldProfile), metric)).slice(), after};
}

std::vector<FunctionId> functionsOf(const Comparison& comparison) {
    std::vector<FunctionId> functions(comparison.rows.size());
    std::ranges::transform(comparison.rows, functions.begin(), &FunctionChange::function);
    return functions;
}

} // namespace capview::cli
