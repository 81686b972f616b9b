#include "views/time/lanes.h"

#include "model/analysis/track.h"
#include "model/query/scope_rows.h"
#include "views/common/text.h"

namespace capview {

std::vector<Lane> lanesOf(const Profile& profile, std::span<const std::size_t> sections) {
    std::vector<Lane> lanes;
    std::string group;
    std::size_t groupStart = 0;
    // The sidebar has a group's processes by cost, but here they read best in order of time.
    const auto endGroup = [&] {
        std::ranges::sort(std::span(lanes).subspan(std::exchange(groupStart, lanes.size())), {}, &Lane::section);
    };
    for (const ScopeRow& row : scopeRows(profile)) {
        if (row.depth == 0) {
            endGroup();
            group = row.kind == ScopeRow::Kind::Group ? row.label : "";
        }
        if (row.kind != ScopeRow::Kind::Section || !std::ranges::binary_search(sections, row.sections[0]))
            continue;
        const Section& section = profile.sections[row.sections[0]];
        std::optional<TimeRange> life = extentOf(section);
        if (!life)
            continue;
        // An allocation is a moment, where a sample stands for a stretch of time.
        if (const std::size_t samples = section.samples.size(); samples > 0 &&
                                                                section.samples.time[samples - 1] != kUnknown &&
                                                                !profile.metrics[profile.defaultMetric].isMemory()) {
            // After the last sample nothing is known of a thread, as at the end of a run that is still going on.
            const Time end = Track(profile, row.sections[0], 0).sample(samples - 1).end;
            life->end = section.spans.byDepth.empty() ? end : std::max(life->end, end);
        }
        lanes.push_back({row.sections[0], row.label, group, *life});
    }
    endGroup();
    return lanes;
}

TimeRange extentOf(std::span<const Lane> lanes) {
    TimeRange extent = lanes.empty() ? TimeRange{0, 1} : lanes.front().life;
    for (const Lane& lane : lanes)
        extent = {std::min(extent.start, lane.life.start), std::max(extent.end, lane.life.end)};
    return {extent.start, std::max(extent.end, extent.start + 1)};
}

QString processText(const Profile& profile, const Dump& dump) {
    if (dump.process.id == 0)
        return {};
    QString text = "<br>Process " + QString::number(dump.process.id);
    if (dump.process.parent != 0)
        text += ", started by " +
                (escaped(parentProgramOf(profile, dump)) + " " + QString::number(dump.process.parent)).trimmed();
    return text + (dump.process.command.empty() ? "" : "<br>" + wrappableName(dump.process.command));
}

} // namespace capview
