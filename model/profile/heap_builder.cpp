#include "model/profile/heap_builder.h"

#include <algorithm>

namespace capview {

HeapBuilder::StackId HeapBuilder::addStack(SectionBuilder::Call call, bool mayLeak) {
    if (stacks_.size() >= limits::kNodes)
        limits::refuse(limits::kNodes, "stacks");
    calls_.push_back(call);
    stacks_.push_back({.mayLeak = mayLeak});
    return stacks_.size() - 1;
}

void HeapBuilder::advanceTo(Time time) {
    constexpr std::size_t kMostRows = 250'000;
    if (time / grain_ > now_ / grain_) {
        endStep();
        while (rows_.size() > kMostRows + 2 * stacks_.size())
            lengthenSteps();
    }
    now_ = std::max(now_, time);
}

void HeapBuilder::endStep() {
    for (const StackId id : inStep_) {
        Stack& stack = stacks_[id];
        rows_.push_back({now_ - now_ % grain_, id, std::exchange(stack.step, {}), stack.inUse - stack.beforeStep});
        stack.beforeStep = stack.inUse;
        stack.isInStep = false;
    }
    inStep_.clear();
}

void HeapBuilder::lengthenSteps() {
    constexpr Time kFirstSteps = 256;
    // Whole multiples, so that no step is split.
    grain_ = grain_ > 1 ? multiplied(grain_, 2) : std::max<Time>(now_ / kFirstSteps / 1'000'000 * 1'000'000, 1'000'000);
    std::vector<std::size_t> lastRows(stacks_.size());
    std::size_t kept = 0;
    for (Row row : rows_) {
        row.time -= row.time % grain_;
        std::size_t& last = lastRows[row.stack];
        if (Row& sum = rows_[last]; last < kept && sum.stack == row.stack && sum.time == row.time) {
            sum.sums = {sum.sums.bytes + row.sums.bytes, sum.sums.blocks + row.sums.blocks,
                        sum.sums.temporary + row.sums.temporary};
            sum.growth += row.growth;
        } else {
            last = kept++;
            rows_[last] = row;
        }
    }
    rows_.resize(kept);
}

Cost HeapBuilder::finish(Section& section) {
    endStep();
    Cost allowed = 0;
    for (Stack& stack : stacks_) {
        notePeak(stack);
        allowed += stack.mayLeak ? stack.inUse : 0;
    }
    const Time peakStep = peakTime_ - peakTime_ % grain_;
    for (const Row& row : rows_) {
        Stack& stack = stacks_[row.stack];
        // The step of the peak gets what the earlier ones leave of it.
        const Cost towardsPeak = row.time < peakStep ? row.growth : row.time == peakStep ? stack.atPeak : 0;
        stack.atPeak -= towardsPeak;
        section_.addSample(calls_[row.stack], {row.time});
        const Cost costs[ColumnCount] = {towardsPeak, stack.mayLeak ? 0 : row.growth, row.sums.bytes, row.sums.blocks,
                                         row.sums.temporary};
        for (std::size_t column = 0; column < ColumnCount; ++column)
            if (costs[column] != 0)
                section_.addCost(column, costs[column]);
    }
    rows_ = std::vector<Row>();
    section_.finish(section);
    return allowed;
}

} // namespace capview
