#pragma once

#include "app/recorder/shared/recording.h"

#include <map>
#include <unordered_map>
#include <vector>

namespace capview::recorder {

/// What looking at a process from outside, thousands of times a second, has shown since its last restart.
struct Observation {
    /// The time that the looks at one place stand for.
    struct Times {
        Ticks running = 0;
        Ticks queued = 0; ///< In line for a processor.
        Ticks asleep = 0;
        Ticks inProbes = 0;

        Ticks inProgram() const { return running + queued + asleep; }
        Times& operator+=(const Times& other) {
            running += other.running;
            queued += other.queued;
            asleep += other.asleep;
            inProbes += other.inProbes;
            return *this;
        }
    };

    struct Sample {
        Ticks time;
        NodeIndex node;
        Times times;
    };

    struct Call {
        Ticks start;
        Ticks elapsed;
        Ticks length; ///< Without the recorder's own time.
        NodeIndex node;
    };

    struct Thread {
        /// In order of time. They are thinned as the run grows, and each stands for all the time up to the next.
        std::vector<Sample> samples;
        /// Of paths that were not being timed.
        std::vector<Call> slowCalls;
    };

    std::unordered_map<NodeIndex, Times> byNode;
    std::map<NodeIndex, Thread> threads; ///< By root.
    std::uint64_t looks = 0;
    Ticks span = 0; ///< The time over which they were made.
    /// How many call paths a dump may hold, beyond those that have time.
    std::size_t mostPaths = 0;
};

} // namespace capview::recorder
