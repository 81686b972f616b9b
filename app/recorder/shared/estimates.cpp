#include "app/recorder/shared/estimates.h"

#include "app/recorder/shared/probe_time.h"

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
    double countedWithin = 0; ///< The same as the timed calls saw it, which holds after folding.
    double timedCalls = 0;    ///< Half of a probe falls within its call, and half within the caller.
    double weight = 0;
    double seenAsleep = 0;
    double asleep = 0;
};

constexpr double kUnseenShare = kUnseenPercent / 100.0, kLeastLeft = kLeastLeftPercent / 100.0;

/// `meanCost` is what is seen of the probe of one counted call, and `delay` what is yet to come off a timed one.
double timeInProbes(const Region& region, double meanCost, double delay, double fewSamples) {
    if (region.countedCalls == 0)
        return std::min(region.timedCalls * delay, (1 - kLeastLeft) * region.time);
    const double expected = std::min(region.countedCalls * meanCost / (region.time + 1), 1.0);
    const double seen =
        (region.inProbes + fewSamples * expected) / (region.inProbes + region.inProgram + fewSamples + 1);
    return std::min(seen * (1 + kUnseenShare), 1 - kLeastLeft) * region.time;
}

/// What samples find a timed call's probe to take beyond its calibrated cost. In a large tree it waits for memory.
double delayOfTimedProbes(const std::vector<Region>& regions, double calibrated, double fewSamples) {
    double seen = 0, calls = 1;
    for (const Region& region : regions) {
        if (region.countedCalls == 0) {
            seen += region.inProbes;
            calls += region.timedCalls;
        }
    }
    return std::max((seen - fewSamples) * (1 + kUnseenShare) / calls - calibrated, 0.0);
}

/// Of the time that the thread was awake.
double weightOf(const Row& row) {
    const auto seen = static_cast<double>(row.seen.running + row.seen.queued);
    return std::max(seen - kUnseenShare * static_cast<double>(row.seen.inProbes), seen * kLeastLeft);
}

} // namespace

void estimateTimes(Snapshot& snapshot, const ProbeCosts& costs) {
    std::vector<Row>& rows = snapshot.rows;
    std::vector<std::uint32_t> regionOf(rows.size());
    std::vector<Region> regions(1);
    Region whole;
    for (std::uint32_t index = 1; index < rows.size(); ++index) {
        const Row& row = rows[index];
        regionOf[index] = regionOf[row.parent];
        if (!row.isSampled) {
            regions[regionOf[index]].time -= static_cast<double>(row.total);
            regions[regionOf[index]].countedWithin -= static_cast<double>(row.countedWithin);
            regions[regionOf[index]].timedCalls += static_cast<double>(row.calls) / 2;
            regionOf[index] = regions.size();
            regions.push_back({.time = static_cast<double>(row.total),
                               .countedWithin = static_cast<double>(row.countedWithin),
                               .timedCalls = static_cast<double>(row.calls) / 2});
        }
        for (Region* region : {&regions[regionOf[index]], &whole}) {
            region->inProgram += static_cast<double>(row.seen.inProgram());
            region->inProbes += static_cast<double>(row.seen.inProbes);
            region->countedCalls += static_cast<double>(row.countedCalls);
            region->seenAsleep += static_cast<double>(row.seen.asleep);
            region->weight += weightOf(row);
        }
    }
    for (const Snapshot::Thread& thread : snapshot.threads) {
        Region& root = regions[regionOf[thread.root]];
        root.time = root.inProgram + root.inProbes;
    }

    // With fewer samples than these, the mean cost of a probe says more than they do.
    const double few = 10 * static_cast<double>(snapshot.sampleInterval);
    const double countingCost = static_cast<double>(costs.hundredCounted) / 100;
    const double trust = whole.inProbes / (whole.inProbes + few + 1);
    const double meanCost =
        trust * whole.inProbes / std::max(whole.countedCalls, 1.0) + (1 - trust) * countingCost / (1 + kUnseenShare);
    snapshot.countingCost = meanCost * (1 + kUnseenShare);
    for (Region& region : regions)
        region.countedCalls = std::max(region.countedCalls, region.countedWithin);
    const double delay = delayOfTimedProbes(regions, static_cast<double>(costs.wrapped.whole), few);
    for (Region& region : regions) {
        region.time = std::max(region.time, 0.0);
        // Probes never sleep, so their time comes off the rest alone.
        region.asleep = std::min(region.seenAsleep, region.time);
        if (region.weight == 0 && region.inProbes == 0 && region.seenAsleep > 0)
            region.asleep = region.time;
        region.time -= region.asleep;
        region.inProgram -= region.seenAsleep;
        const double inProbes = timeInProbes(region, meanCost, delay, few);
        region.time -= inProbes;
        snapshot.inProbes += static_cast<Ticks>(inProbes);
    }

    for (Row& row : rows)
        row.total = 0;
    for (std::uint32_t index = rows.size() - 1; index != Snapshot::kNone; --index) {
        Row& row = rows[index];
        const Region& region = regions[regionOf[index]];
        const double share = region.weight > 0 ? weightOf(row) / region.weight : !row.isSampled;
        row.total += static_cast<Ticks>(region.time * share + region.asleep * static_cast<double>(row.seen.asleep) /
                                                                  std::max(region.seenAsleep, 1.0));
        row.isLessSeenProbes = delay > 0;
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
