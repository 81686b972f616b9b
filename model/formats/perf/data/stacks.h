#pragma once

#include "model/formats/perf/data/tasks.h"

#include <functional>

namespace capview::perf {

/// For a recording that is read while it is made.
struct LiveRecording {
    /// Called when a stack's copy ended at a page that the process has never touched, and which the kernel therefore
    /// cannot copy. Reading that stretch of the process's memory lets later copies pass.
    std::function<void(std::int32_t process, std::uint64_t start, std::uint64_t end)> touchStack;
    /// What this process does before it runs another program is left out.
    std::int32_t startingProcess = 0;
};

/// Finds the stack of each sample, and gives the sample to its thread.
class Stacks {
public:
    static constexpr StackId kEmpty = 0;
    /// A stack is its innermost frame, on top of its caller's stack.
    struct Frame {
        StackId caller;
        LocationId location;
    };

    Stacks(Header& header, Modules& modules, Tasks& tasks, const LiveRecording* live)
        : header_(header), modules_(modules), tasks_(tasks), live_(live) {}

    /// False if the record is malformed.
    bool addSample(const Record& record);
    /// The program's part of stacks whose kernel part came earlier.
    void addDeferredChain(const Record& record);

    /// Callers come first.
    const std::vector<Frame>& frames() const { return frames_; }

private:
    /// A function's frame on a thread's stack.
    struct Activation {
        const code::UnwindRange* function = nullptr;
        std::uint64_t base = 0;
        bool operator==(const Activation&) const = default;
    };
    /// Samples that wait for their callers: those above a frame with untouched pages, or a deferred chain's.
    struct Unfinished {
        Activation outermost;
        std::uint64_t cookie = 0;
        Time time = 0;
        std::vector<LocationId> path;
        std::size_t firstSample = 0, endOfSamples = 0;
    };

    LocationId inKernel(std::uint64_t address);
    LocationId inProgram(const Process& process, std::uint64_t address);
    void followChain(Fields chain, const Thread& thread, int mode);
    void followBranches(const Record& record, const SampleContent& content, const Thread& thread);
    void unwind(const Record& record, const SampleContent& content, Thread& thread);
    bool stepWithoutRule(code::StackWalk& walk, const Process& process, bool isInnermost);
    Activation activationOf(LocationId location, std::uint64_t base) const;
    void finishWaiting(Thread& thread, const std::function<std::optional<std::size_t>(const Unfinished&)>& callersFrom);
    void weigh(const Record& record, const SampleContent& content, Thread& thread);
    StackId intern(std::span<const LocationId> path);

    Header& header_;
    Modules& modules_;
    Tasks& tasks_;
    const LiveRecording* live_;
    std::vector<Frame> frames_{{kEmpty, Modules::kNowhere}};
    IdMap<std::uint64_t, StackId> frameIds_;
    std::vector<StackId> lastInterned_;
    IdMap<std::uint64_t, std::uint64_t> lastCounts_;
    std::map<const Thread*, std::deque<Unfinished>> unfinished_;
    std::size_t samples_ = 0;

    // Of the sample being read.
    std::vector<LocationId> path_;                                ///< Innermost first.
    std::vector<std::pair<std::size_t, Activation>> largeFrames_; ///< Each with the place of its caller in the path.
    std::optional<Unfinished> waits_;
};

} // namespace capview::perf
