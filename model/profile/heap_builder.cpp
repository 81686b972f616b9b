#include "model/profile/heap_builder.h"

#include "model/base/parallel.h"
#include "model/base/room.h"

#include <algorithm>
#include <utility>

namespace capview {
namespace {

constexpr std::size_t kMostRows = 250'000;

template <typename Value>
EvenColumn<Value> columnOf(std::vector<Value> values) {
    EvenColumn<Value> column;
    column.append({}, values.size());
    column.stored() = std::move(values);
    return column;
}

/// Gives a section that has no costs those of its samples.
void sumSamples(Section& section) {
    const Samples& samples = section.samples;
    SitePaths& paths = section.sitePaths;
    CallTree& tree = section.tree;
    tree.costs.resize(samples.weights.size());
    paths.self.resize(samples.weights.size());
    // No sum passes that of all allocations.
    parallelFor(samples.weights.size(), [&](std::size_t metric) {
        auto& [self, total] = tree.costs[metric];
        self.resize(tree.size());
        paths.self[metric].resize(paths.size());
        for (std::size_t row = 0; row < samples.size(); ++row) {
            const StackEnd end = samples.stack[row];
            (end.sitePath() == kNoSitePath ? self[end.node(paths)] : paths.self[metric][end.sitePath()]) +=
                samples.weights[metric][row];
        }
        for (SitePathId path = 0; path < paths.size(); ++path)
            self[paths.node[path]] += paths.self[metric][path];
        total = self;
        for (NodeId node = tree.size() - 1; node > kRoot; --node)
            total[tree.parent[node]] += total[node];
    });
}

} // namespace

HeapBuilder::StackId HeapBuilder::addStack() {
    if (stacks_.size() >= limits::kNodes)
        limits::refuse(limits::kNodes, "stacks");
    makeRoom(stacks_);
    stacks_.emplace_back();
    inStep_.emplace_back();
    return stacks_.size() - 1;
}

void HeapBuilder::setOrigin(StackId id, Origin origin) {
    // A sample without cost, by which the stack is found again in the finished tree.
    section_.addSample(origin.call, {id});
    stacks_[id].mayLeak = origin.mayLeak;
}

void HeapBuilder::advanceTo(Time time) {
    if (time / grain_ > now_ / grain_) {
        endStep();
        while (rows_.size() > kMostRows + 2 * stacks_.size())
            lengthenSteps();
    }
    now_ = std::max(now_, time);
}

void HeapBuilder::endStep() {
    std::size_t row = rows_.size();
    rows_.forEachColumn([&](auto& column) {
        makeRoom(column, inStepCount_);
        column.resize(row + inStepCount_);
    });
    const Time start = now_ - now_ % grain_;
    for (const StackId id : std::span(inStep_).first(std::exchange(inStepCount_, 0))) {
        Stack& stack = stacks_[id];
        const Sums sums = std::exchange(stack.step, {});
        rows_.time[row] = start;
        rows_.stack[row] = id;
        rows_.growth[row] = stack.inUse - std::exchange(stack.beforeStep, stack.inUse);
        rows_.bytes[row] = sums.bytes;
        rows_.blocks[row] = sums.blocks;
        rows_.temporary[row++] = sums.temporary;
        stack.isInStep = false;
    }
}

void HeapBuilder::lengthenSteps() {
    constexpr Time kFirstSteps = 256;
    // Whole multiples, so that no step is split.
    grain_ = grain_ > 1 ? multiplied(grain_, 2) : std::max<Time>(now_ / kFirstSteps / 1'000'000 * 1'000'000, 1'000'000);
    // Each stack's latest row, plus one.
    std::vector<std::uint32_t> latest(stacks_.size());
    std::size_t kept = 0, firstOfStep = 0;
    Time start = 0;
    for (std::size_t from = 0; from < rows_.size(); ++from) {
        if (rows_.time[from] - start >= grain_) {
            start = rows_.time[from] - rows_.time[from] % grain_;
            firstOfStep = kept;
        }
        const StackId stack = rows_.stack[from];
        const bool isNew = latest[stack] <= firstOfStep;
        kept += isNew;
        const std::size_t to = (latest[stack] = isNew ? kept : latest[stack]) - 1;
        rows_.time[to] = start;
        rows_.stack[to] = stack;
        for (Cost* column : {rows_.growth.data(), rows_.bytes.data(), rows_.blocks.data(), rows_.temporary.data()})
            column[to] = column[to] * !isNew + column[from];
    }
    rows_.forEachColumn([&](auto& column) { column.resize(kept); });
}

std::vector<Cost> HeapBuilder::towardsPeak() {
    const Time peakStep = peakTime_ - peakTime_ % grain_;
    std::vector<Cost> costs(rows_.size());
    for (std::size_t row = 0; row < rows_.size() && rows_.time[row] <= peakStep; ++row) {
        Cost& left = stacks_[rows_.stack[row]].atPeak;
        // The step of the peak gets what the earlier ones leave of it.
        costs[row] = rows_.time[row] < peakStep ? rows_.growth[row] : left;
        left -= costs[row];
    }
    return costs;
}

Cost HeapBuilder::finish(Section& section) {
    Samples samples;
    Cost allowed = 0;
    const auto weigh = [&] {
        endStep();
        std::vector<char> mayLeak;
        mayLeak.reserve(stacks_.size());
        for (Stack& stack : stacks_) {
            notePeak(stack);
            mayLeak.push_back(stack.mayLeak);
            allowed += stack.mayLeak ? stack.inUse : 0;
        }
        samples.weights.push_back(columnOf(towardsPeak()));
        stacks_ = decltype(stacks_)();
        for (std::size_t row = 0; row < rows_.size(); ++row)
            rows_.growth[row] = mayLeak[rows_.stack[row]] ? 0 : rows_.growth[row];
        for (std::vector<Cost>* column : {&rows_.growth, &rows_.bytes, &rows_.blocks, &rows_.temporary})
            samples.weights.push_back(columnOf(std::move(*column)));
        samples.labels.append(kNoLabels, rows_.size());
        samples.time = columnOf(std::move(rows_.time));
    };
    auto weighing = inBackground(weigh, rows_.size() > kMostRows / 16);
    section_.finish(section);
    weighing.get();

    samples.stack.reserve(rows_.stack.size());
    for (const StackId id : rows_.stack)
        samples.stack.push_back(section.samples.stack[id]);
    rows_ = {};
    section.samples = std::move(samples);
    sumSamples(section);
    section.fillMetrics(ColumnCount);
    return allowed;
}

} // namespace capview
