#include "views/state/flame_widths.h"

#include "model/base/progress.h"

#include <algorithm>
#include <limits>

namespace capview {

std::shared_ptr<const std::vector<Cost>> flameWidths(const SharedSlice& slice, const Comparison* comparison) {
    const CallTree& tree = slice->tree();
    const CostColumns& after = slice->costs();
    if (!comparison)
        return {slice, &after.total};
    const CostColumns& before = comparison->before->costs();
    std::vector<Cost> widths(tree.size());
    // Huge costs are halved, so that the sum of both sides cannot overflow.
    const Cost divisor =
        std::max(before.total[kRoot], after.total[kRoot]) > std::numeric_limits<Cost>::max() / 4 ? 2 : 1;
    for (NodeId node = tree.size(); node-- > kRoot; stopIfCancelled(node)) {
        widths[node] += std::max({before.self[node], after.self[node], Cost{0}}) / divisor;
        if (node != kRoot)
            widths[tree.parent[node]] += widths[node];
    }
    return std::make_shared<std::vector<Cost>>(std::move(widths));
}

} // namespace capview
