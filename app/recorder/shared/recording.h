#pragma once

#include "app/recorder/shared/clock.h"
#include "app/recorder/shared/handshake.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

// The layout of the shared memory in which a process keeps its call trees. It holds indices and never pointers,
// because other processes read it, and it starts out as zeros. Untouched pages cost nothing.

namespace capview::recorder {

/// A value with one writer, which others may read at any moment. Costs the same as a plain variable.
template <typename T>
class Published {
public:
    Published() = default;
    constexpr Published(T value) : value_(value) {}
    Published(const Published& other) : value_(other) {}
    Published& operator=(const Published& other) { return *this = T{other}; }

    operator T() const { return value_.load(std::memory_order_relaxed); }
    Published& operator=(T value) {
        value_.store(value, std::memory_order_relaxed);
        return *this;
    }
    Published& operator+=(T amount) { return *this = *this + amount; }

private:
    std::atomic<T> value_;
};

using NodeIndex = std::uint32_t;
using TextOffset = std::uint32_t;

/// Stands in for every call path for which there was no room.
constexpr NodeIndex kLostNode = 0;
/// In a key: the low half is the text offset of an import's label, `MODULE:name` with the index of the module, and not
/// a function's address.
constexpr std::uint64_t kImportKey = 1ULL << 62;
/// In a key: the function's module is gone, and its address now belongs to another.
constexpr std::uint64_t kRetiredKey = 1ULL << 63;
/// In a key: the place is no call path, but tells of the long calls of its parent. See `LongCalls`.
constexpr std::uint64_t kLongCallsKey = 1ULL << 61;
/// The key of the path that holds each function's calls on the paths that were folded away.
constexpr std::uint64_t kOtherPathsKey = 1ULL << 60;
constexpr std::uint32_t kNoModule = std::numeric_limits<std::uint16_t>::max();
/// What a call and its return take at the very least: a few cycles.
constexpr Ticks leastCallTime(Clock clock) {
    return clock == Clock::Counter ? 3 : 1;
}
constexpr Ticks kNoShortest = std::numeric_limits<Ticks>::max();

/// One call path.
struct alignas(64) Node {
    Published<std::uint64_t> key;
    Published<std::uint64_t> calls;
    Published<Ticks> total;
    Published<Ticks> first;
    Published<Ticks> shortest; ///< Like `longest`, leaves out the first call.
    Published<Ticks> longest;
    Published<Ticks> started; ///< Zero unless a call is under way.
    Published<NodeIndex> parent;
    Published<std::uint16_t> module;
    /// How many more short calls are timed. At zero, calls are only counted, until the observer finds them long.
    Published<std::uint8_t> credit;
    enum class Timing : std::uint8_t {
        Whole,
        /// Some calls were only counted. The room of the four times then holds children that the probe has looked up.
        Sampled,
        SampledAndSeen, ///< The same, and it has time, so it must not be folded away.
    };
    Published<Timing> timing;

    static constexpr std::uint8_t kFullCredit = 254;
    static constexpr std::uint8_t kAlwaysTimed = 255;

    bool isSampled() const { return timing != Timing::Whole; }
    bool mayHaveTime() const { return timing != Timing::Sampled; }
    void markSeen() { timing = Timing::SampledAndSeen; }
    void giveUpTimes() {
        if (!isSampled()) {
            total = first = shortest = longest = 0;
            markSeen();
        }
    }

    /// Forgets the calls, and keeps the path.
    void clear();
};
static_assert(sizeof(Node) == 64);

/// What a thread is doing, as far as the recorder is concerned.
enum class Activity : std::uint8_t {
    Program,
    Probe,   ///< Counting a call. How long that takes is known only from samples.
    Clocked, ///< Other work of the recorder's, which is part of `overhead`.
};

/// Takes the place of a node, and leaves that one's `parent` at zero.
struct ThreadRecord {
    static ThreadRecord& in(Node& place) { return reinterpret_cast<ThreadRecord&>(place); }

    /// Time spent in the recorder. Taking it off every clock reading takes it off every figure.
    Published<Ticks> overhead;
    Published<NodeIndex> current;
    Published<Activity> activity;
    Published<bool> ended;
    Published<bool> isReusable;
    Published<NodeIndex> root;
    /// The restart that the nodes belong to. A thread clears its own nodes at its next call, so this can lag.
    Published<std::uint32_t> restarts;
    Published<std::int32_t> id;
    Published<NodeIndex> previous; ///< The record of the thread that began before.
    /// How many later threads have carried on in this tree; see `Thread::retire`.
    Published<std::uint32_t> successors;
    /// How long the observer, which alone writes this, has seen it in probes. In `kSeenUnit`s.
    Published<std::uint32_t> seenInProbes;
    std::array<Published<char>, 16> name;

    /// `current` and `activity` at one moment.
    std::pair<NodeIndex, Activity> place() const;
    void setName(std::string_view text);
};
static_assert(sizeof(ThreadRecord) <= offsetof(Node, parent));

struct ModuleRecord {
    enum class Kind : std::uint8_t {
        Plain,
        Patched,
        PatchedWithoutUnwindTables,
        OwnRuntime, ///< Even the return addresses of its calls must stay as they are.
    };

    std::uint64_t bias;
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t version; ///< See `fileVersion`.
    TextOffset name;
    TextOffset path;       ///< Without links.
    TextOffset openedPath; ///< Absolute, and ends in `name`, which is often a link.
    Published<bool> retired;
    Published<Kind> kind;
};

/// What a probe adds to a call: in all, and the part that falls between its two clock readings.
struct ProbeCost {
    Published<Ticks> whole;
    Published<Ticks> inside;
};

struct ProbeCosts {
    ProbeCost compiled;
    ProbeCost wrapped;
    Published<Ticks> hundredCounted; ///< What a hundred calls that are only counted add.
};

/// Whether recording is on, and how often it was restarted, in one word that is never zero.
struct State {
    std::uint32_t word;

    static constexpr State of(std::uint32_t restarts, bool running) { return {restarts << 2 | (running ? 3 : 2)}; }
    constexpr bool running() const { return word & 1; }
    constexpr std::uint32_t restarts() const { return word >> 2; }
};

struct Recording {
    /// Changes with the layout.
    static constexpr std::uint64_t kMagic = 0x3430'464f'5250'4143;

    /// The part that a forked child inherits.
    struct Program {
        std::uint64_t run; ///< Shared by all processes of one `capview record`, or by a program and its forks.
        Clock clock;
        Contact collector;
        ProbeCosts costs; ///< As last measured.
        /// Short calls need not be timed, since an observer takes samples.
        bool isSampled;
        /// The program's own code is meant to be covered, so time outside all calls is to be shown too.
        Published<bool> showsAllTime;
        /// With so many paths in a thread's tree, the rare ones are folded away.
        std::uint32_t foldAt;
        std::uint32_t nameLength;
        TextOffset name;
        TextOffset command;
        TextOffset dumpPath;
        TextOffset exitPath;
    };

    std::uint64_t magic;
    std::uint64_t token;  ///< Tells this process image from every other, also after a fork or an exec.
    std::int32_t process; ///< As the collector knows it, if there is one.
    std::int32_t parent;  ///< The same; zero if it is not known.
    std::int32_t keeper;  ///< The collector's process, or zero.
    Published<NodeIndex> nodeCapacity;
    Program program;

    alignas(128) std::atomic<std::uint32_t> stateWord;
    Published<Ticks> restartedAt;
    Published<Ticks> stoppedAt;
    /// `capview record` holds this memory and writes the last dump.
    Published<bool> collected;
    /// `capview record` has returned, so whoever waits for this process is to find its dump written when it ends.
    Published<bool> isAwaited;
    /// One more than the id of System V memory that a forked child wants the collector to hold.
    std::atomic<std::int32_t> offer;

    alignas(128) std::atomic<std::uint64_t> lostCalls;
    std::atomic<std::uint64_t> unframedCalls; ///< Counted, but their time is their callers'.
    std::atomic<std::uint64_t> nodeCount;
    std::atomic<std::uint64_t> threadCount;
    std::atomic<NodeIndex> lastThread;
    std::atomic<std::uint32_t> lostChildren;
    std::atomic<std::uint32_t> lostNotes;
    std::atomic<std::uint32_t> moduleCount;
    std::atomic<std::uint32_t> noteCount;
    std::atomic<std::uint32_t> textSize;

    std::array<TextOffset, 1024> notes; ///< Whole lines for the dump.
    std::array<ModuleRecord, 8192> modules;

    State state() const { return {stateWord.load(std::memory_order_acquire)}; }
    void stop();
    void restart();
    /// Publishes the record at a place among the nodes.
    void addThread(NodeIndex place, ThreadRecord& record);

    std::span<ModuleRecord> usedModules();
    std::span<const ModuleRecord> usedModules() const;
    std::span<const TextOffset> usedNotes() const;
};

} // namespace capview::recorder
