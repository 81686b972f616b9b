#include "model/profile/heap_builder.h"

#include "model/base/parallel.h"
#include "model/base/room.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace capview {
namespace {

constexpr std::size_t kMostRows = 2'000'000;
constexpr std::uint32_t kNoRow = ~0U;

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
    constexpr Time kFirstStretches = 256;
    if (time <= now_)
        return;
    endStep();
    now_ = time;
    if (rows_.size() <= kMostRows + 2 * stacks_.size())
        return;
    blur_ = std::max(blur_, now_ / kFirstStretches + 1);
    for (joinSmallRows(); rows_.size() > kMostRows / 2 + stacks_.size(); joinSmallRows())
        blur_ = multiplied(blur_, 2);
}

void HeapBuilder::endStep() {
    std::size_t row = rows_.size();
    rows_.forEachColumn([&](auto& column) {
        makeRoom(column, inStepCount_);
        column.resize(row + inStepCount_);
    });
    for (const StackId id : std::span(inStep_).first(std::exchange(inStepCount_, 0))) {
        Stack& stack = stacks_[id];
        const Sums sums = std::exchange(stack.step, {});
        rows_.time[row] = now_;
        rows_.stack[row] = id;
        rows_.growth[row] = stack.inUse - std::exchange(stack.beforeStep, stack.inUse);
        rows_.bytes[row] = sums.bytes;
        rows_.blocks[row] = sums.blocks;
        rows_.temporary[row++] = sums.temporary;
        stack.isInStep = false;
    }
}

/// Two rows become one at the time of either, drawn by their weights, so that on average a range keeps its sums.
void HeapBuilder::joinSmallRows() {
    // All weights add up to at most 3, so at this limit fewer than half of the rows can fail to join.
    constexpr double kMostWeight = 16.0 / kMostRows;
    const double perBlock = 1 / (1 + std::reduce(rows_.blocks.begin(), rows_.blocks.end(), 0.0));
    const double perByte = 1 / (1 + static_cast<double>(allocated_));
    const auto weightOf = [&](std::size_t row) {
        const auto bytes = static_cast<double>(rows_.bytes[row]),
                   freed = bytes - static_cast<double>(rows_.growth[row]);
        return perBlock * static_cast<double>(rows_.blocks[row]) + perByte * (bytes + freed);
    };
    std::minstd_rand random(rows_.size());
    std::vector<std::uint32_t> latest(stacks_.size(), kNoRow);
    std::vector<char> isGone(rows_.size());
    for (std::uint32_t row = 0, firstOfStretch = 0; row < rows_.size(); stopIfCancelled(++row)) {
        if (rows_.time[row] != rows_.time[firstOfStretch] &&
            rows_.time[row] / blur_ != rows_.time[firstOfStretch] / blur_)
            firstOfStretch = row;
        std::uint32_t& kept = latest[rows_.stack[row]];
        std::uint32_t other = std::exchange(kept, row);
        if (other == kNoRow || other < firstOfStretch || weightOf(other) + weightOf(row) > kMostWeight)
            continue;
        if (std::uniform_real_distribution(0.0, weightOf(other) + weightOf(row))(random) < weightOf(other))
            std::swap(kept, other);
        for (Cost* column : {rows_.growth.data(), rows_.bytes.data(), rows_.blocks.data(), rows_.temporary.data()})
            column[kept] += column[other];
        isGone[other] = 1;
    }
    rows_.forEachColumn([&](auto& column) {
        std::size_t size = 0;
        for (std::size_t row = 0; row < column.size(); size += !isGone[row++])
            column[size] = column[row];
        column.resize(size);
    });
}

std::vector<Cost> HeapBuilder::towardsPeak() {
    std::vector<Cost> costs(rows_.size());
    std::vector<std::uint32_t> nearest(stacks_.size(), kNoRow);
    for (std::uint32_t row = 0; row < rows_.size(); ++row) {
        const StackId id = rows_.stack[row];
        if (rows_.time[row] <= peakTime_ || nearest[id] == kNoRow)
            nearest[id] = row;
        if (rows_.time[row] < peakTime_)
            stacks_[id].atPeak -= costs[row] = rows_.growth[row];
    }
    // A stack's row at the peak gets what the earlier ones leave of it.
    for (StackId id = 0; id < stacks_.size(); ++id)
        if (nearest[id] != kNoRow)
            costs[nearest[id]] += stacks_[id].atPeak;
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
    auto weighing = inBackground(weigh, rows_.size() > kMostRows / 128);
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
