#include "model/findings/finding_list.h"

#include "model/text/names.h"
#include "model/text/units.h"

namespace capview {

bool FindingList::matters(Cost cost, double percent) const {
    return total[kRoot] > 0 && shareOf(cost, total[kRoot]) >= percent;
}

std::string FindingList::named(FunctionId function) const {
    if (function == kProgramFunction)
        return "The program";
    const FunctionTable& names = slice.names();
    if (names.hasName(function))
        return briefName(names.name(function));
    return names.module(function).empty() ? "unnamed code" : "unnamed code in " + briefName(names.module(function));
}

std::string FindingList::figure(Cost cost) const {
    return formatCostWithUnit(cost, slice.metric()) + " (" + formatShare(slice.share(cost)) + ")";
}

void FindingList::add(Finding finding) {
    finding.sentence += finding.isEstimated ? ", by an estimate from the call graph." : ".";
    found.push_back(std::move(finding));
}

} // namespace capview
