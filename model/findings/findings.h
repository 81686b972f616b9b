#pragma once

#include "model/analysis/timed_calls.h"
#include "model/query/slice.h"

namespace capview {

/// Something about a slice that is worth a look.
struct Finding {
    enum class Kind {
        CriticalPath,
        WorkingPath,
        CallExplosion,
        SlowCall,
        Join,
        Sleep,
        Lock,
        InputOutput,
        SelfCost,
        Allocation,
        Copying,
        Exceptions,
        Kernel,
        Spike,
        Memory,
        Peak,
        Leak,
        Temporary
    };

    Kind kind = Kind::CriticalPath;
    std::string title;     ///< A few words.
    std::string sentence;  ///< Plain text, with figures and shortened names.
    NodeId node = kNoNode; ///< Where to go. `kNoNode` only if an estimated tree has no node for `function`.
    FunctionId function = kNoFunction;
    Cost cost = 0;            ///< What is at stake.
    bool isEstimated = false; ///< The sentence says so too.
    /// The metric of `cost`, if that is not the slice's.
    std::optional<std::size_t> metric;
    std::optional<TimedCall> moment; ///< A call in which it happened.
};

/// A short list, with the most to gain first; empty where there is nothing to say.
std::vector<Finding> findingsOf(const Slice& slice);
/// A sentence to show in place of an empty list.
std::string whyNoFindings(const Slice& slice);

/// A finding whose node is in the slice of another section, under the same metric and order.
struct FindingElsewhere {
    std::size_t section;
    Finding finding;
};

/// For a slice of one thread: the costliest finding of each of the few heaviest other threads of its dump.
std::vector<FindingElsewhere> findingsElsewhere(const Slice& slice);

} // namespace capview
