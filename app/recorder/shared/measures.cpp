#include "app/recorder/shared/measures.h"

#include "app/recorder/shared/block.h"
#include "app/recorder/shared/long_calls.h"

#include <algorithm>

namespace capview::recorder {
namespace {

using Row = Snapshot::Row;
using std::to_string;

/// In whole numbers, because printf would follow the profiled program's locale.
std::string milliseconds(std::int64_t nanoseconds) {
    return to_string(nanoseconds / 1'000'000) + '.' + to_string(nanoseconds / 100'000 % 10) + " ms";
}

} // namespace

Measures::Measures(const Snapshot& snapshot, double tick)
    : snapshot_(snapshot), tick_(tick), hasSpread_(snapshot.routines.size()), numbers_(snapshot.rows.size()) {
    // Of short calls only the mean is known, which will do unless the slowest hundredth is among them.
    std::vector<std::uint64_t> calls(hasSpread_.size()), firsts(calls), longOnes(calls);
    for (const Row& row : snapshot.rows) {
        if (row.calls > 0) {
            calls[row.routine] += row.calls;
            firsts[row.routine] += !row.isSampled;
        }
    }
    for (const auto& [row, lengths] : snapshot.longCalls) {
        for (const auto& [length, count] : lengths)
            longOnes[snapshot.rows[row].routine] += count;
    }
    for (std::size_t routine = 0; routine < calls.size(); ++routine)
        hasSpread_[routine] = longOnes[routine] * 100 >= calls[routine] || firsts[routine] == calls[routine];
}

std::int64_t Measures::nanoseconds(Ticks time) const {
    return static_cast<std::int64_t>(static_cast<double>(time) * tick_ * 2 + 1) / 2;
}

std::vector<std::string> Measures::facts() const {
    Ticks shown = 0;
    Ticks sampled = 0;
    for (const Row& row : snapshot_.rows) {
        if (row.calls > 0) {
            shown += row.total - row.inCallees;
            sampled += row.isSampled ? row.total - row.inCallees : 0;
        }
    }
    const auto percent = [](Ticks part, Ticks whole) { return to_string(whole > 0 ? part * 100 / whole : 0) + " %"; };
    std::vector<std::string> lines{"Run time: " + milliseconds(nanoseconds(snapshot_.duration)),
                                   "Time in probes: " + milliseconds(nanoseconds(snapshot_.inProbes)) + " (" +
                                       percent(snapshot_.inProbes, snapshot_.inProbes + shown) +
                                       " of the threads' time); already taken off"};
    if (snapshot_.sampleInterval)
        lines.push_back("Sampled: cpu and waiting, and " + percent(sampled, shown) +
                        " of time, which went to calls too short to time; a sample every " +
                        to_string(nanoseconds(snapshot_.sampleInterval) / 1000) + " microseconds");
    return lines;
}

std::string Measures::metrics() const {
    Block block;
    if (snapshot_.sampleInterval) {
        block.add({"1", "time", "ns", "0", "elapsed", "timed"});
        block.add({"2", "cpu", "ns", "0", "processor", "sampled"});
        block.add({"3", "waiting", "ns", "0", "waiting", "sampled"});
    }
    return block.named("Metrics");
}

std::string Measures::blocksOf(const Snapshot::Thread& thread, const std::vector<std::uint32_t>& rows) {
    for (std::uint32_t place = 0; place < rows.size(); ++place)
        numbers_[rows[place]] = place + 1;
    Block own;
    own.add({"Rows", to_string(rows.size())});
    return own.named("Thread") + costs(rows) + spreads(rows) + samples(thread) + slowestCalls(thread);
}

std::string Measures::costs(const std::vector<std::uint32_t>& rows) const {
    Block block;
    for (const std::uint32_t index : snapshot_.sampleInterval ? rows : std::vector<std::uint32_t>()) {
        const Row& row = snapshot_.rows[index];
        const std::int64_t waiting = nanoseconds(row.waiting);
        block.add({to_string(numbers_[index]), row.isSampled ? "s" : "", "",
                   to_string(nanoseconds(row.total - row.inCallees) - waiting), to_string(waiting)});
    }
    return block.named("Costs");
}

std::string Measures::spreads(const std::vector<std::uint32_t>& rows) const {
    Block block;
    for (const std::uint32_t index : rows) {
        const Row& row = snapshot_.rows[index];
        if (!hasSpread_[row.routine])
            continue;
        std::vector<std::string> cells{to_string(numbers_[index])};
        auto restCalls = static_cast<std::int64_t>(row.calls);
        Ticks restTime = row.total;
        const auto add = [&](Ticks length, std::int64_t calls) {
            calls = std::min(calls, restCalls);
            if (calls > 0)
                cells.insert(cells.end(), {cell(length), to_string(calls)});
            restCalls -= calls;
            restTime -= length * calls;
        };
        if (!row.isSampled)
            add(row.first, 1);
        if (const auto found = snapshot_.longCalls.find(index); found != snapshot_.longCalls.end()) {
            for (const auto& [length, calls] : found->second)
                add(row.isSampled ? length : std::clamp(length, row.shortest, std::max(row.shortest, row.longest)),
                    static_cast<std::int64_t>(calls));
        }
        // The lengths above are rounded, so what is left of the total is only roughly that of the rest.
        const Ticks mean = std::max<Ticks>(restTime / std::max<std::int64_t>(restCalls, 1), 1);
        add(row.isSampled || row.unfinished ? mean : std::max(std::min(mean, LongCalls::kShortest), row.shortest),
            restCalls);
        block.add(cells);
    }
    return block.named("Spreads");
}

std::string Measures::samples(const Snapshot::Thread& thread) const {
    // The samples hold what of the probes is not seen as such, and the totals do not.
    Ticks awake = 0;
    Ticks asleep = 0;
    for (const Observation::Sample& sample : thread.observed.samples) {
        awake += sample.times.running + sample.times.queued;
        asleep += sample.times.asleep;
    }
    const double scale =
        std::clamp(static_cast<double>(snapshot_.rows[thread.root].inCallees - asleep) / static_cast<double>(awake + 1),
                   0.01, 1.0);
    const auto scaled = [&](Ticks time) { return nanoseconds(static_cast<Ticks>(static_cast<double>(time) * scale)); };
    Block block;
    std::int64_t before = 0;
    for (const auto& [time, row, times] : thread.observed.samples) {
        const std::int64_t running = scaled(times.running);
        const std::int64_t waiting = scaled(times.queued) + nanoseconds(times.asleep);
        block.add({to_string(nanoseconds(time) - before), to_string(numbers_[row]), "", "",
                   to_string(running + waiting), to_string(running), to_string(waiting)});
        before = nanoseconds(time);
    }
    return block.named("Samples");
}

std::string Measures::slowestCalls(const Snapshot::Thread& thread) const {
    constexpr std::size_t kMost = 500;
    std::vector<Observation::Call> calls = thread.observed.slowCalls;
    for (Observation::Call& call : calls) {
        const Row& row = snapshot_.rows[call.node];
        call.length = row.calls == 1 ? row.total : std::min(call.length, row.total);
    }
    std::ranges::sort(calls, std::greater(), &Observation::Call::length);
    calls.resize(std::min(calls.size(), kMost));
    std::ranges::sort(calls, {}, &Observation::Call::start);
    Block block;
    std::int64_t before = 0;
    for (const auto& [start, elapsed, length, row] : calls) {
        const std::int64_t own = nanoseconds(length), whole = std::max(nanoseconds(elapsed), own);
        block.add({to_string(nanoseconds(start) - before), to_string(whole), to_string(numbers_[row]),
                   to_string(whole - own)});
        before = nanoseconds(start);
    }
    return block.named("Slowest calls");
}

} // namespace capview::recorder
