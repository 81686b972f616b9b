#include "app/recorder/shared/recording.h"

#include <algorithm>
#include <cstring>

namespace capview::recorder {

void Node::clear() {
    calls = 0;
    total = 0;
    first = 0;
    shortest = kNoShortest;
    longest = 0;
    started = 0;
}

void ThreadRecord::setName(std::string_view text) {
    for (std::size_t i = 0; i < name.size(); ++i)
        name[i] = i < text.size() ? text[i] : '\0';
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
    stateWord = State::of(state().restarts() + 1, true).word;
}

std::span<ModuleRecord> Recording::usedModules() {
    return {modules.data(), std::min<std::size_t>(moduleCount, modules.size())};
}

std::span<const ModuleRecord> Recording::usedModules() const {
    return const_cast<Recording*>(this)->usedModules();
}

std::size_t Recording::usedThreads() const {
    return std::min<std::size_t>(threadCount, threads.size());
}

TextOffset Recording::addText(std::string_view value) {
    const TextOffset offset = textSize + 1;
    if (offset + value.size() >= text.size())
        return 0;
    std::ranges::copy(value, text.begin() + offset);
    textSize = offset + value.size();
    return offset;
}

void Recording::addNote(std::string_view line) {
    const auto used = std::span(notes).first(std::min<std::size_t>(noteCount, notes.size()));
    if (used.size() == notes.size() || std::ranges::any_of(used, [&](TextOffset note) { return textAt(note) == line; }))
        return;
    notes[used.size()] = addText(line);
    ++noteCount;
}

std::string_view Recording::textAt(TextOffset offset) const {
    if (offset >= text.size())
        return {};
    return {&text[offset], strnlen(&text[offset], text.size() - offset)};
}

void Recording::inherit(const Recording& parent) {
    program = parent.program;
    stateWord = State::of(0, parent.state().running()).word;
    // The parent runs on and may add more. Whatever a count covers is complete, and so is the text it refers to.
    noteCount = parent.noteCount.load();
    notes = parent.notes;
    const auto parentModules = parent.usedModules();
    std::ranges::copy(parentModules, modules.begin());
    moduleCount = parentModules.size();
    textSize = parent.textSize.load();
    std::copy_n(parent.text.begin(), textSize.load(), text.begin());
}

} // namespace capview::recorder
