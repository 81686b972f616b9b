// Prints self costs as `perf report` counts them, with inlined calls in the function that holds their code: a line
// with the cost, the module and the linker name for each function. Usage: bench_self_costs FILE

#include "model/formats/load.h"

#include <iostream>
#include <map>

using namespace capview;

int main(int, char** arguments) {
    const Profile profile = loadProfile(arguments[1]);
    std::map<FunctionId, Cost> costs;
    for (const Section& section : profile.sections) {
        const SitePaths& paths = section.sitePaths;
        for (SitePathId path = 0; path < paths.size(); ++path) {
            SitePathId holder = path;
            while (profile.sites[paths.site[holder]].isInlined)
                holder = paths.caller[holder];
            costs[profile.sites[paths.site[holder]].function] += paths.self[profile.defaultMetric][path];
        }
    }
    for (const auto& [function, cost] : costs)
        std::cout << cost << ' ' << profile.functions.module(function) << ' ' << profile.functions.linkerName(function)
                  << '\n';
}
