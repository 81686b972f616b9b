#pragma once

#include "model/profile/section_builder.h"

namespace capview {

/// Builds a section from every allocation and release of a run, in one pass. Its memory does not grow with their
/// number: they are summed by stack and by step of the clock, and in a long run a stack's small sums are joined.
class HeapBuilder {
public:
    /// The order of the section's metrics. Within a range of time, `Peak` and `Leaked` are what they grew by.
    enum Column : std::size_t { Peak, Leaked, Bytes, Blocks, Temporary, ColumnCount };
    using StackId = std::uint32_t;

    struct Origin {
        SectionBuilder::Call call;
        bool mayLeak = false; ///< What it leaves at the end does not count as leaked.
    };

    /// For the calls alone. It has no metrics, so that they need not be moved while the tree is put in order.
    SectionBuilder& section() { return section_; }

    StackId addStack();
    /// Each stack needs one before `finish`.
    void setOrigin(StackId id, Origin origin);

    [[gnu::always_inline]] void allocate(StackId id, Cost bytes) {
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
    /// How far in time a small sum may have moved; 0 if none has.
    Time blur() const { return blur_; }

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
    /// What each stack did in each step, in order of time. The columns become those of the section's samples.
    struct Rows {
        std::vector<Time> time;
        std::vector<StackId> stack;
        std::vector<Cost> growth, bytes, blocks, temporary;

        std::size_t size() const { return time.size(); }
        void forEachColumn(const auto& use) {
            use(time), use(stack), use(growth), use(bytes), use(blocks), use(temporary);
        }
    };

    void notePeak(Stack& stack) const {
        if (stack.peaksSeen != peaks_) {
            stack.atPeak = stack.inUse;
            stack.peaksSeen = peaks_;
        }
    }
    Stack& touched(StackId id) {
        Stack& stack = stacks_[id];
        notePeak(stack);
        if (!stack.isInStep) [[unlikely]] {
            stack.isInStep = true;
            inStep_[inStepCount_++] = id;
        }
        return stack;
    }
    void endStep();
    void joinSmallRows();
    std::vector<Cost> towardsPeak();

    SectionBuilder section_{{.metrics = 0}};
    std::vector<Stack> stacks_;
    std::vector<StackId> inStep_; ///< With room for all stacks.
    std::size_t inStepCount_ = 0;
    Rows rows_;
    Time now_ = 0, peakTime_ = 0, blur_ = 0;
    Cost allocated_ = 0, inUse_ = 0, peak_ = 0;
    std::uint64_t peaks_ = 0;
};

} // namespace capview
