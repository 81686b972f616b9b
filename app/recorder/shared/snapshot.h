#pragma once

#include "app/recorder/shared/observation.h"
#include "app/recorder/shared/segment.h"
#include "app/recorder/shared/symbols.h"

#include <string>
#include <vector>

namespace capview::recorder {

/// A recording's call trees at one moment: named, with the calls under way added in, and siblings of one function
/// joined.
struct Snapshot {
    static constexpr std::uint32_t kNone = 0;

    struct Row {
        std::uint32_t routine = 0;
        std::uint32_t parent = kNone;
        std::uint32_t firstChild = kNone;
        std::uint32_t nextSibling = kNone;
        std::uint64_t calls = 0;
        Ticks total = 0;
        Ticks inCallees = 0;
        Ticks first = 0;
        Ticks shortest = kNoShortest;
        Ticks longest = 0;
        bool unfinished = false;
        /// Not all its calls were timed, so its total is an estimate and it has no lengths.
        bool isSampled = false;
        /// Its total is less the probes that samples found within it, which its lengths may not be.
        bool isLessSeenProbes = false;
        std::uint64_t countedCalls = 0;
        std::uint64_t countedWithin = 0; ///< At least; also those on paths that are gone.
        Observation::Times seen;
        Ticks waiting = 0; ///< The part of its own time in which the thread had no processor.
    };

    struct Thread {
        std::size_t number;
        int id;
        std::string name;
        std::uint32_t root;
        std::uint32_t successors;
        /// With rows in place of nodes.
        Observation::Thread observed;
    };

    struct Module {
        std::string label;
        std::string path;
        std::string buildId;
        bool isSeenInto = false; ///< It has more than the functions that others import.
    };

    struct Routine {
        std::uint32_t module;
        Symbols::Function function;
        bool isSynthetic = false;
    };

    State state;
    std::vector<Module> modules;
    std::vector<Routine> routines;
    std::vector<Row> rows{1};
    std::vector<Thread> threads; ///< Those that made a call.
    /// By row: how many of its calls after the first had each length, but for the short ones.
    std::map<std::uint32_t, std::map<Ticks, std::uint64_t>> longCalls;
    std::size_t paths = 0;
    Ticks duration = 0;
    Ticks inProbes = 0;       ///< Summed over the threads.
    double countingCost = 0;  ///< What a call that was only counted added, on average.
    Ticks sampleInterval = 0; ///< Zero if nobody was observing.
    std::vector<std::string> notices;
};

/// `observation` may be null.
Snapshot takeSnapshot(const Segment& segment, SymbolCache& symbols, const Observation* observation);

/// Copies the kernel's names of a running process's threads into its recording. `process` is its folder in /proc.
void refreshThreadNames(const Segment& segment, const std::string& process);

/// A module's file name as it stands before the colon of a routine.
std::string moduleLabel(std::string_view fileName);

} // namespace capview::recorder
