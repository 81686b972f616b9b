#pragma once

#include "model/profile/section_builder.h"

namespace capview {

/// Builds a section from every allocation and release of a run, in one pass. Its memory does not grow with their
/// number: they are summed by stack and by step of time, and the steps get longer as the run does.
class HeapBuilder {
public:
    /// The order of the section's metrics. Within a range of time, `Peak` and `Leaked` are what they grew by.
    enum Column : std::size_t { Peak, Leaked, Bytes, Blocks, Temporary, ColumnCount };
    using StackId = std::uint32_t;

    SectionBuilder& section() { return section_; }

    /// What a stack leaves at the end does not count as leaked if it `mayLeak`.
    StackId addStack(SectionBuilder::Call call, bool mayLeak = false);

    void allocate(StackId id, Cost bytes) {
        Stack& stack = touched(id);
        // No other sum is greater.
        addTo(allocated_, bytes);
        stack.step.bytes += bytes;
        ++stack.step.blocks;
        stack.inUse += bytes;
        inUse_ += bytes;
        if (inUse_ > peak_) {
            peak_ = inUse_;
            peakTime_ = now_;
            ++peaks_;
        }
    }
    /// The block must be in use.
    void release(StackId id, Cost bytes, bool isTemporary) {
        Stack& stack = touched(id);
        stack.step.temporary += isTemporary;
        stack.inUse -= bytes;
        inUse_ -= bytes;
    }
    /// What follows happens at this time. The clock starts at 0, and never goes back.
    void advanceTo(Time time);

    Time peakTime() const { return peakTime_; }
    /// The length of a step; 1 if all times are kept.
    Time grain() const { return grain_; }

    /// Ends the builder's use. Returns the bytes that were left by the stacks that may leak.
    Cost finish(Section& section);

private:
    struct Sums {
        Cost bytes = 0, blocks = 0, temporary = 0;
    };
    struct alignas(64) Stack {
        Sums step;
        Cost inUse = 0, beforeStep = 0;
        /// What it held at the last peak, as of `peaksSeen` peaks. After a later one, that is `inUse`.
        Cost atPeak = 0;
        std::uint64_t peaksSeen = 0;
        bool isInStep = false, mayLeak = false;
    };
    struct Row {
        Time time;
        StackId stack;
        Sums sums;
        Cost growth;
    };

    void notePeak(Stack& stack) const {
        stack.atPeak = stack.peaksSeen == peaks_ ? stack.atPeak : stack.inUse;
        stack.peaksSeen = peaks_;
    }
    Stack& touched(StackId id) {
        Stack& stack = stacks_[id];
        notePeak(stack);
        if (!stack.isInStep) [[unlikely]] {
            stack.isInStep = true;
            inStep_.push_back(id);
        }
        return stack;
    }
    void endStep();
    void lengthenSteps();

    SectionBuilder section_{{ColumnCount}};
    std::vector<Stack> stacks_;
    std::vector<SectionBuilder::Call> calls_; ///< Of each stack.
    std::vector<StackId> inStep_;
    std::vector<Row> rows_;
    Time now_ = 0, peakTime_ = 0, grain_ = 1;
    Cost allocated_ = 0, inUse_ = 0, peak_ = 0;
    std::uint64_t peaks_ = 0;
};

} // namespace capview
