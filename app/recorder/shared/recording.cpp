#include "app/recorder/shared/recording.h"

#include <algorithm>

namespace capview::recorder {

void Node::clear() {
    timing = credit == 0 ? Timing::Sampled : Timing::Whole;
    calls = 0;
    total = 0;
    first = 0;
    shortest = credit == 0 || (key & kLongCallsKey) ? 0 : kNoShortest;
    longest = 0;
    started = 0;
}

std::pair<NodeIndex, Activity> ThreadRecord::place() const {
    static_assert(offsetof(ThreadRecord, current) == 8 && offsetof(ThreadRecord, activity) == 12);
    using Word [[gnu::may_alias]] = std::uint64_t;
    const std::uint64_t both = *reinterpret_cast<const volatile Word*>(&current);
    return {static_cast<NodeIndex>(both), static_cast<Activity>(both >> 32 & 0xff)};
}

void ThreadRecord::setName(std::string_view text) {
    for (std::size_t i = 0; i < name.size(); ++i)
        name[i] = i < text.size() ? text[i] : '\0';
}

void Recording::addThread(NodeIndex place, ThreadRecord& record) {
    ++threadCount;
    NodeIndex previous = lastThread;
    do
        record.previous = previous;
    while (!lastThread.compare_exchange_weak(previous, place));
}

void Recording::stop() {
    const State now = state();
    if (!now.running())
        return;
    stoppedAt = readClock(program.clock);
    stateWord = State::of(now.restarts(), false).word;
}

void Recording::restart() {
    restartedAt = readClock(program.clock);
    lostCalls = 0;
    unframedCalls = 0;
    stateWord = State::of(state().restarts() + 1, true).word;
}

std::span<ModuleRecord> Recording::usedModules() {
    return {modules.data(), std::min<std::size_t>(moduleCount, modules.size())};
}

std::span<const ModuleRecord> Recording::usedModules() const {
    return const_cast<Recording*>(this)->usedModules();
}

std::span<const TextOffset> Recording::usedNotes() const {
    return {notes.data(), std::min<std::size_t>(noteCount, notes.size())};
}

} // namespace capview::recorder
