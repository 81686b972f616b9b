// V8's .cpuprofile, as Node.js, Deno, Bun and browsers write it.

#include "model/formats/format.h"
#include "model/formats/v8_profile.h"
#include "model/io/json_reader.h"
#include "model/text/units.h"

namespace capview {
namespace {

bool recognises(std::string_view head) {
    return hasJsonPath(head, {"nodes/[]/callFrame", "nodes/[]/hitCount", "head/functionName", "head/hitCount",
                              "timeDeltas", "profile/nodes/[]/callFrame"});
}

void read(const Reading& reading) {
    Profile& profile = reading.profile;
    V8Parser parser(profile.functions);
    std::optional<Decimal> start, end;
    JsonPlace root;
    parser.attach(root);
    root["startTime"].into(start);
    root["endTime"].into(end);
    root.link("profile", root); // The debugging protocol's reply, saved as it came.
    readJson(reading.input, root, profile.notices);
    parser.closeNodes();

    const V8Profile& v8 = parser.profile();
    const bool isTimed = !v8.gaps.empty() && !v8.samples.empty();
    profile.metrics = {isTimed ? Metric{"sampled time", "ns"} : Metric{"samples", "samples"}};
    TreeBuilder tree;
    if (isTimed)
        v8.addTimesTo(tree, 0, profile);
    else
        v8.addCountsTo(tree, 0, profile);
    profile.addSection({}, {}).tree = tree.finish();

    Facts& facts = profile.dumps.back().facts;
    if (isTimed && start && end)
        facts.emplace_back("Duration", formatMean((end->toDouble() - start->toDouble()) * 1000, profile.metrics[0]));
    if (!v8.samples.empty())
        facts.emplace_back("Samples", formatCount(std::ssize(v8.samples)));
}

} // namespace

extern const Format kCpuProfileFormat{"cpuprofile", "V8 CPU profiles", recognises, read};

} // namespace capview
