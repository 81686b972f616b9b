#include "app/recorder/library/calibration.h"

#include "app/recorder/library/hooks.h"
#include "app/recorder/library/imports.h"
#include "app/recorder/library/interlude.h"
#include "app/recorder/library/process.h"

#include <utility>

namespace capview::recorder {
namespace {

// The quickest of a few short rounds counts, so that neither a cold cache nor an interruption does.
constexpr int kRounds = 4;
constexpr int kCalls = 32;

using Function = void (*)();
using Hook = void (*)(void*, void*);

// Called through pointers, as a program calls them through its global offset table.
constinit const volatile Hook enterHook = capEnter;
constinit const volatile Hook exitHook = capExit;

[[gnu::noinline]] void bareFunction() {
    asm volatile("");
}

[[gnu::noinline]] void compiledFunction() {
    enterHook(reinterpret_cast<void*>(compiledFunction), __builtin_return_address(0));
    exitHook(reinterpret_cast<void*>(compiledFunction), __builtin_return_address(0));
}

/// Has hooks itself, because nearly all of a program's calls come from a function that has.
[[gnu::noinline]] Ticks timeCalls(Function called, Clock clock) {
    const volatile Function function = called;
    enterHook(reinterpret_cast<void*>(timeCalls), __builtin_return_address(0));
    const Ticks start = readClock(clock);
    for (int call = 0; call < kCalls; ++call)
        function();
    const Ticks time = readClock(clock) - start;
    exitHook(reinterpret_cast<void*>(timeCalls), __builtin_return_address(0));
    return time;
}

ProbeCost measure(Function function, const Node& node, Clock clock) {
    Ticks probed = kNoShortest;
    Ticks bare = kNoShortest;
    Ticks inside = kNoShortest;
    for (int round = 0; round < kRounds; ++round) {
        const Ticks before = node.total;
        probed = std::min(probed, timeCalls(function, clock));
        inside = std::min(inside, node.total - before);
        bare = std::min(bare, timeCalls(bareFunction, clock));
    }
    const auto perCall = [](Ticks time) { return std::max<Ticks>(0, (time + kCalls / 2) / kCalls); };
    return {perCall(probed - bare), perCall(inside)};
}

/// With more calls, since a few do not outweigh reading the clock.
constexpr int kCountedCalls = 200;

[[gnu::noinline]] Ticks timeCountedCalls(Function called, Clock clock) {
    const volatile Function function = called;
    const Ticks start = readClock(clock);
    for (int call = 0; call < kCountedCalls; ++call)
        function();
    return readClock(clock) - start;
}

Ticks measureCounting(Thread& thread, NodeIndex caller, Node& node, Clock clock) {
    // The probe is quick only below a call whose return address it finds on the stack.
    const volatile Address returnAddress = 1;
    thread.push(
        thread.top(),
        {.stack = reinterpret_cast<Address>(&returnAddress), .returnAddress = 1, .node = caller, .wrapped = true});
    node.credit = 0;
    Ticks probed = kNoShortest;
    Ticks bare = kNoShortest;
    for (int round = 0; round < kRounds; ++round) {
        probed = std::min(probed, timeCountedCalls(reinterpret_cast<Function>(stubAddress(kCalibrationImport)), clock));
        bare = std::min(bare, timeCountedCalls(bareFunction, clock));
    }
    node.credit = Node::kAlwaysTimed;
    node.timing = Node::Timing::Whole;
    thread.pop(thread.top(), 0);
    return std::max<Ticks>(0, (probed - bare) * 100 / kCountedCalls);
}

void measureCosts(Thread& thread) {
    // The calls hang under a root of their own, which dumps do not show.
    const NodeIndex root = thread.hiddenRoot();
    const NodeIndex caller = thread.findOrAdd(root, reinterpret_cast<Address>(timeCalls));
    const NodeIndex compiled = thread.findOrAdd(caller, reinterpret_cast<Address>(compiledFunction));
    const NodeIndex wrapped = thread.findOrAdd(caller, kImportKey);
    if (compiled == kLostNode || wrapped == kLostNode)
        return;
    Recording& shared = recording();
    const Clock clock = shared.program.clock;
    const Ticks start = readClock(clock);
    const std::uint64_t calls = thread.calls;
    const std::uint64_t countedCalls = thread.countedCalls;
    const State state = thread.state();
    imports[kCalibrationImport].target = reinterpret_cast<Address>(bareFunction);
    imports[kCalibrationImport].key = kImportKey;

    const ProbeCosts before = std::exchange(thread.costs, {});
    thread.push(thread.top(), {.stack = reinterpret_cast<Address>(__builtin_frame_address(0)), .node = root});
    ProbeCosts costs{measure(compiledFunction, thread.node(compiled), clock),
                     measure(reinterpret_cast<Function>(stubAddress(kCalibrationImport)), thread.node(wrapped), clock)};
    if (shared.program.isSampled)
        costs.hundredCounted = measureCounting(thread, caller, thread.node(wrapped), clock);
    thread.pop(thread.top(), start);
    thread.calls = calls;
    thread.countedCalls = countedCalls;

    // A stop or restart meanwhile has spoilt the figures.
    const bool isValid = thread.state().word == state.word;
    thread.costs = isValid ? costs : before;
    if (isValid) {
        shared.program.costs = costs;
        thread.addOverhead(readClock(clock) - start);
    }
}

} // namespace

void calibrate(Thread& thread) {
    thread.postponeCalibration();
    if (thread.isCounting() && thread.makeRoom(3))
        Interlude::runRecorded([&] { measureCosts(thread); });
}

} // namespace capview::recorder
