#include "app/recorder/shared/estimates.h"

#include <algorithm>

namespace capview::recorder {
namespace {

using Row = Snapshot::Row;

/// A timed row, or a thread's root, with the counted rows that hang under it.
struct Region {
    double time = 0;
    double inProgram = 0;
    double inProbes = 0;
    double countedCalls = 0;
    double programTime = 0;
};

} // namespace

void estimateTimes(Snapshot& snapshot, double countingCost) {
    constexpr double kUnseenShare = 0.5;
    constexpr double kByCalls = 0;
    // With fewer samples than this, the mean cost of a probe says more than they do.
    constexpr double kFewSamples = 10;
    constexpr double kMostProbes = 0.9;
    std::vector<Row>& rows = snapshot.rows;
    std::vector<std::uint32_t> regionOf(rows.size());
    std::vector<Region> regions(1);
    std::vector<double> crossings(rows.size());
    Region whole;
    for (std::uint32_t index = 1; index < rows.size(); ++index) {
        const Row& row = rows[index];
        regionOf[index] = regionOf[row.parent];
        if (!row.isSampled) {
            regions[regionOf[index]].time -= static_cast<double>(row.total);
            regionOf[index] = regions.size();
            regions.push_back({static_cast<double>(row.total)});
        }
        const double calls = static_cast<double>(row.countedCalls);
        crossings[index] += calls / 2;
        crossings[row.parent] += calls / 2;
        for (Region* region : {&regions[regionOf[index]], &whole}) {
            region->inProgram += static_cast<double>(row.seen.inProgram());
            region->inProbes += static_cast<double>(row.seen.inProbes);
            region->countedCalls += calls;
        }
    }
    for (const Snapshot::Thread& thread : snapshot.threads) {
        Region& root = regions[regionOf[thread.root]];
        root.time = root.inProgram + root.inProbes;
    }

    const double few = kFewSamples * static_cast<double>(snapshot.sampleInterval);
    const double unseenCost = kUnseenShare * countingCost;
    const double trust = whole.inProbes / (whole.inProbes + few + 1);
    const double seenCost =
        trust * whole.inProbes / std::max(whole.countedCalls, 1.0) + (1 - trust) * (countingCost - unseenCost);
    for (Region& region : regions) {
        region.time = std::max(region.time, 0.0);
        const double expected = std::min(region.countedCalls * seenCost / (region.time + 1), kMostProbes);
        const double seen = (region.inProbes + few * expected) / (region.inProbes + region.inProgram + few + 1);
        const double probes = region.countedCalls > 0 ? seen * region.time + region.countedCalls * unseenCost : 0;
        region.programTime = region.time - std::min(probes, kMostProbes * region.time);
        snapshot.inProbes += static_cast<Ticks>(region.time - region.programTime);
        region.inProgram = 0;
    }

    std::vector<double>& weights = crossings;
    for (std::uint32_t index = 1; index < rows.size(); ++index) {
        const auto seen = static_cast<double>(rows[index].seen.inProgram());
        weights[index] = std::max(seen - crossings[index] * unseenCost * kByCalls, seen / 4);
        regions[regionOf[index]].inProgram += weights[index];
    }
    for (Row& row : rows)
        row.total = 0;
    for (std::uint32_t index = rows.size() - 1; index != Snapshot::kNone; --index) {
        Row& row = rows[index];
        const Region& region = regions[regionOf[index]];
        const double share = region.inProgram > 0 ? weights[index] / region.inProgram : !row.isSampled;
        row.total += static_cast<Ticks>(region.programTime * share);
        rows[row.parent].total += row.total;
    }
}

void estimateWaiting(Snapshot& snapshot) {
    // A path that no look has found is taken to wait as its function does elsewhere.
    std::vector<Observation::Times> byRoutine(snapshot.routines.size());
    for (const Row& row : snapshot.rows) {
        if (row.calls > 0)
            byRoutine[row.routine] += row.seen;
    }
    for (Row& row : snapshot.rows) {
        if (row.calls == 0)
            continue;
        const bool wasSeen = row.seen.inProgram() > 0;
        const Observation::Times& seen = wasSeen ? row.seen : byRoutine[row.routine];
        const auto self = static_cast<double>(row.total - row.inCallees);
        const double scale = self / static_cast<double>(std::max<Ticks>(seen.inProgram(), 1));
        // Where the samples come to more than the clock, the surplus is probes at work, and they never sleep.
        const double asleep =
            std::min(self, static_cast<double>(seen.asleep) * (wasSeen ? std::max(scale, 1.0) : scale));
        const double queued = static_cast<double>(seen.queued) / static_cast<double>(seen.queued + seen.running + 1);
        row.waiting = static_cast<Ticks>(asleep + (self - asleep) * queued);
    }
}

} // namespace capview::recorder
