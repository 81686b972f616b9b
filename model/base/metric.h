#pragma once

#include <optional>
#include <string>

namespace capview {

/// What costs measure. A cost `c` stands for `c / 10^decimals` units; times are always in "ns".
struct Metric {
    /// What a reader leaves `Unstated` is told from the name and the unit when loading ends.
    enum class Kind { Unstated, Elapsed, Processor, Waiting, Events, Bytes };
    enum class Method { Unstated, Counted, Timed, Sampled, Estimated };
    /// Which memory its bytes or blocks are. `Temporary` blocks were freed before the next was allocated.
    enum class Memory { Unstated, Allocated, InUse, Peak, Leaked, Temporary, Copied, Read, Written };

    std::string name;
    std::string unit;
    int decimals = 0;
    Kind kind = Kind::Unstated;
    Method method = Method::Unstated;
    /// The metric that counts the samples behind this one's figures, which may be this one.
    std::optional<std::size_t> sampleCounts;
    std::string meaning; ///< For a name that does not explain itself.
    std::string outOf;   ///< The name of the metric that it is a part of, as misses are of accesses.
    Memory memory = Memory::Unstated;

    bool isTime() const { return unit == "ns"; }
    bool isMemory() const { return kind == Kind::Bytes || memory != Memory::Unstated; }
};

} // namespace capview
