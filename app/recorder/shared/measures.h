#pragma once

#include "app/recorder/shared/snapshot.h"

namespace capview::recorder {

/// The parts of a dump that go beyond its rows: computing and waiting, the lengths of calls, and when things happened.
/// See docs/cap-format.md.
class Measures {
public:
    /// `tick` is in nanoseconds.
    Measures(const Snapshot& snapshot, double tick);

    std::int64_t nanoseconds(Ticks time) const;

    /// Free lines, on how the times came about.
    std::vector<std::string> facts() const;
    std::string metrics() const;
    /// `rows` are the thread's, in the order in which they were written.
    std::string blocksOf(const Snapshot::Thread& thread, const std::vector<std::uint32_t>& rows);

private:
    std::string cell(Ticks time) const { return std::to_string(nanoseconds(time)); }

    std::string costs(const std::vector<std::uint32_t>& rows) const;
    std::string spreads(const std::vector<std::uint32_t>& rows) const;
    std::string samples(const Snapshot::Thread& thread) const;
    std::string slowestCalls(const Snapshot::Thread& thread) const;

    const Snapshot& snapshot_;
    double tick_;
    std::vector<bool> hasSpread_;        ///< By routine.
    std::vector<std::uint32_t> numbers_; ///< By row: its place in its thread's listing.
};

} // namespace capview::recorder
