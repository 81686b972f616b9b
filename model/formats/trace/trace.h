#pragma once

#include "model/formats/trace/async_spans.h"
#include "model/formats/v8/v8_profile.h"

#include <deque>

namespace capview {

/// What the events of a Chrome trace say, sorted by thread.
struct Trace {
    /// One run of V8's profiler.
    struct Sampling {
        Time announced = kUnknown;             ///< The time of its first event.
        std::multimap<Time, V8Profile> chunks; ///< By the time of their events.
    };
    struct Thread {
        std::string id, name;
        SpanBuilder spans;
        std::vector<Sampling> samplings;
        std::vector<V8Profile::Sample> samples; ///< Of the table, weighing millionths.
        bool hasCalls = false;
        bool hasSites = false; ///< Its spans are of sites, and not of functions.

        // While reading.
        bool isScheduledOut = false;
        Count lostEvents = 0; ///< In the whole trace, before its last begin or end.
    };
    struct Process {
        std::string id, name;
        std::vector<Thread*> threads;
        AsyncSpans async;
    };

    static constexpr int kWeightDecimals = 6;

    std::deque<Process> processes;
    std::deque<Thread> threads;
    V8Profile frames; ///< Of the table of samples.
    Facts facts;
};

/// Gives a profile a dump for each process, and a section for each thread and each lane of async spans.
/// `run` names what the processes are all part of.
void addSections(Trace& trace, const std::string& run, Profile& profile);

} // namespace capview
