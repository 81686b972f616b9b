// V8's .cpuprofile, as Node.js, Deno, Bun and browsers write it.

#include "model/formats/format.h"
#include "model/formats/v8/v8_parser.h"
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
    std::optional<Decimal> end;
    JsonPlace root;
    parser.attach(root);
    root["endTime"].into(end);
    root.link("profile", root); // The debugging protocol's reply, saved as it came.
    readJson(reading.input, root, profile.notices);
    parser.closeNodes();

    V8Profile& v8 = parser.profile();
    const bool isTimed = !v8.gaps.empty() && !v8.samples.empty();
    const Count samples = std::ssize(v8.samples);
    if (isTimed)
        profile.addMetric({.name = "sampled time", .unit = "ns", .sampleCounts = 1});
    profile.addMetric({"samples", "samples"});
    SectionBuilder section({profile.metrics.size()});
    v8.addTo(section, isTimed ? v8.takeTimedSamples(profile.notices) : v8.countedSamples(), 0, profile);
    section.finish(profile.addSection({}, {}));

    Facts& facts = profile.dumps.back().facts;
    if (isTimed && v8.start && end)
        facts.emplace_back("Duration", formatMean((end->toDouble() - v8.start->toDouble()) * 1000, profile.metrics[0]));
    if (samples > 0)
        facts.emplace_back("Samples", formatCount(samples));
}

} // namespace

extern const Format kCpuProfileFormat{"cpuprofile", "V8 CPU profiles", recognises, read};

} // namespace capview
