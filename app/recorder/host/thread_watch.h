#pragma once

#include "app/recorder/host/task_state.h"
#include "app/recorder/shared/observation.h"

namespace capview::recorder {

/// Takes the samples of one thread.
class ThreadWatch {
public:
    /// One round of looking at a process.
    struct Look {
        std::span<Node> nodes;
        Ticks now;
        Ticks interval; ///< Since the one before.
        /// The number of the look, and how many of them make one of the samples that are kept.
        std::uint64_t number;
        std::uint64_t stride;
    };

    ThreadWatch(int process, ThreadRecord& record, Observation& observation, Ticks millisecond);

    /// Returns false once the thread has ended.
    bool look(const Look& look);
    /// Enters the latest looks, which wait until it is known how much of a processor the thread had.
    void settle();

private:
    /// A path that is only counted, and was found under way.
    struct Suspect {
        std::uint64_t calls;
        Ticks firstSeen;
        Ticks lastSeen;
        /// The record's figures when it was first seen.
        Ticks overhead;
        std::uint32_t seenInProbes;
    };
    struct Tally {
        std::uint64_t callsBefore;
        int sightings = 0;
    };

    TaskState::Doing doing(NodeIndex node);
    void findLongCalls(const Look& look, NodeIndex current);
    void keepSlowCall(const Observation::Call& call);

    ThreadRecord& record_;
    Ticks millisecond_;
    TaskState task_;
    Observation& observation_;
    Observation::Thread& kept_;

    std::vector<std::pair<Observation::Sample, bool>> unsettled_; ///< With whether each is to be kept.
    Observation::Times sinceKept_;
    Ticks untoldInProbes_ = 0;
    Ticks keptUpTo_ = 0;
    Ticks settledAt_ = 0;
    NodeIndex sleepsIn_ = kLostNode;
    unsigned sleepingLooks_ = 0;

    std::unordered_map<NodeIndex, Suspect> suspects_;
    std::unordered_map<NodeIndex, Tally> tallies_;
    Ticks searchedAt_ = 0;
    unsigned searches_ = 0;
};

} // namespace capview::recorder
