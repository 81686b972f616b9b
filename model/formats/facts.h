#pragma once

#include "model/io/scan.h"
#include "model/profile/profile.h"

namespace capview {

/// Adds a fact from a file's comments or metadata, which may hold any amount of anything, if it is fit to be shown.
inline void addFreeFact(Facts& facts, std::string_view label, std::string_view value) {
    constexpr std::size_t kMostFacts = 100, kLongestFact = 500;
    if (facts.size() < kMostFacts && !value.empty() && value.size() <= kLongestFact)
        facts.emplace_back(label, value);
}

/// Names a dump after the command that was run.
inline void describeCommand(Dump& dump, std::string_view command) {
    dump.process.command = trimmed(command);
    dump.program = lastPathPart(takeWord(command));
}

/// Names a section after its thread. Either text may be empty.
inline void describeThread(Section& section, const std::string& name, const std::string& id) {
    section.name = trimmed(name + " " + id);
    section.label = trimmed(id + " " + name);
    section.threadName = name;
    // samply adds `.1` to an id that it has used before.
    section.threadId = std::max<std::int64_t>(parseInteger(id.substr(0, id.find('.'))).value_or(0), 0);
}

} // namespace capview
