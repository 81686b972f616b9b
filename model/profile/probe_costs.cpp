#include "model/profile/probe_costs.h"

#include "model/io/scan.h"

#include <algorithm>

namespace capview {

ProbeCosts probeCostsOf(const Dump& dump) {
    std::vector<double> costs;
    const auto fact = std::ranges::find(dump.facts, "Probe cost", &Facts::value_type::first);
    for (std::string_view text = fact == dump.facts.end() ? std::string_view() : fact->second; !text.empty();) {
        if (const auto number = parseInteger<unsigned>(takeWord(text)))
            costs.push_back(*number);
    }
    costs.resize(3);
    return {std::max(costs[0], costs[1]), costs[2]};
}

} // namespace capview
