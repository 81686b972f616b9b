#include "app/recorder/host/thread_watch.h"

#include "app/recorder/shared/probe_time.h"

#include <algorithm>

namespace capview::recorder {

using Doing = TaskState::Doing;

ThreadWatch::ThreadWatch(int process, ThreadRecord& record, Observation& observation, Ticks millisecond)
    : record_(record), millisecond_(millisecond), task_(process, record.id), observation_(observation),
      kept_(observation.threads[record.root]) {}

/// Asking the kernel is most of what a look costs, so a thread that has long slept in one place is asked less often.
Doing ThreadWatch::doing(NodeIndex node) {
    constexpr unsigned kLongSleep = 16;
    if (node != sleepsIn_)
        sleepingLooks_ = 0;
    const bool isAssumed = sleepingLooks_ >= kLongSleep && sleepingLooks_ % std::min(sleepingLooks_ / kLongSleep, 16U);
    const Doing doing = isAssumed ? Doing::Waiting : task_.doing();
    sleepsIn_ = doing == Doing::Waiting ? node : kLostNode;
    ++sleepingLooks_;
    return doing;
}

bool ThreadWatch::look(const Look& look) {
    const auto [node, activity] = record_.place();
    if (node < look.nodes.size() && look.nodes[node].isSampled())
        look.nodes[node].markSeen();
    const Doing state = record_.ended ? Doing::Ended : doing(node);
    if (state == Doing::Ended)
        return false;
    if (activity != Activity::Clocked && node < look.nodes.size()) {
        Observation::Times times;
        (state == Doing::Waiting       ? times.asleep
         : activity == Activity::Probe ? times.inProbes
                                       : times.running) = look.interval;
        unsettled_.push_back({{look.now - look.interval, node, times}, look.number % look.stride == 0});
        if (untoldInProbes_ += times.inProbes; untoldInProbes_ >= kSeenUnit) {
            record_.seenInProbes += untoldInProbes_ / kSeenUnit;
            untoldInProbes_ %= kSeenUnit;
        }
    }
    if (look.now - searchedAt_ >= millisecond_ && node < look.nodes.size() && sleepingLooks_ < 1024)
        findLongCalls(look, node);
    if (look.now - settledAt_ >= 25 * millisecond_) {
        settledAt_ = look.now;
        settle();
    }
    return true;
}

void ThreadWatch::settle() {
    Observation::Times seen;
    for (const auto& [sample, isKept] : unsettled_)
        seen += sample.times;
    const double awake = static_cast<double>(seen.running + seen.inProbes) * 1e6 / static_cast<double>(millisecond_);
    const double share = seen.running ? task_.processorShare(seen.asleep > 4 * seen.running ? awake : 0) : 1;
    for (auto [sample, isKept] : unsettled_) {
        sample.times.queued = static_cast<Ticks>(static_cast<double>(sample.times.running) * (1 - share));
        sample.times.running -= sample.times.queued;
        observation_.byNode[sample.node] += sample.times;
        if (sinceKept_.inProgram() + sinceKept_.inProbes == 0)
            keptUpTo_ = sample.time;
        sinceKept_ += sample.times;
        if (isKept && sample.times.inProgram() > 0)
            kept_.samples.push_back({keptUpTo_, sample.node, std::exchange(sinceKept_, {})});
    }
    unsettled_.clear();
}

/// Has a path timed again if its calls have become long: if one is seen twice, or few are made for how often it is
/// seen.
void ThreadWatch::findLongCalls(const Look& look, NodeIndex current) {
    constexpr int kDeepest = 128;
    constexpr int kLeastSightings = 3;
    constexpr std::uint64_t kMostCallsPerSighting = 200;
    searchedAt_ = look.now;
    if (++searches_ % 32 == 0)
        tallies_.clear();
    NodeIndex index = current;
    for (int depth = 0; depth < kDeepest; ++depth) {
        Node& node = look.nodes[index];
        const NodeIndex parent = node.parent;
        if (parent == kLostNode || parent >= look.nodes.size())
            break;
        if (node.isSampled() && !node.started) {
            const std::uint64_t calls = node.calls;
            if (Suspect& suspect = suspects_[index]; suspect.calls == calls)
                suspect.lastSeen = look.now;
            else if (suspect.calls == 0)
                suspect = {calls, look.now, look.now, record_.overhead, record_.seenInProbes};
            Tally& tally = tallies_.try_emplace(index, Tally{calls}).first->second;
            ++tally.sightings;
            if (tally.sightings >= kLeastSightings && node.credit == 0 &&
                calls - tally.callsBefore < kMostCallsPerSighting * (tally.sightings - 1))
                node.credit = Node::kFullCredit;
        }
        index = parent;
    }
    std::erase_if(suspects_, [&](const auto& entry) {
        const auto& [path, suspect] = entry;
        // It began and ended half a search, on average, before and after it was seen.
        if (suspect.lastSeen != look.now && suspect.lastSeen - suspect.firstSeen >= 8 * millisecond_) {
            const Ticks elapsed = look.now - suspect.firstSeen;
            const Ticks unclocked = std::max<Ticks>(elapsed - (record_.overhead - suspect.overhead), 0);
            const Ticks seen = probeTimeOf(record_.seenInProbes - suspect.seenInProbes);
            keepSlowCall({suspect.firstSeen - millisecond_ / 2, elapsed, withoutProbes(unclocked, seen, seen), path});
        }
        return suspect.lastSeen != look.now;
    });
}

void ThreadWatch::keepSlowCall(const Observation::Call& call) {
    constexpr std::size_t kMost = 256;
    auto& calls = kept_.slowCalls;
    calls.push_back(call);
    if (calls.size() > kMost)
        calls.erase(std::ranges::min_element(calls, {}, &Observation::Call::length));
}

} // namespace capview::recorder
