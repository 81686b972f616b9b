#pragma once

#include "model/query/scope.h"

/// A profile's sections as people choose among them: by process, and in groups of one name.
namespace capview {

struct ScopeRow {
    enum class Kind { Heading, Whole, Group, Dump, Section };

    Kind kind = Kind::Section;
    std::string label; ///< `worker ×16`, `cc1 parser.c`.
    std::size_t dump = 0;
    std::vector<std::size_t> sections; ///< Ascending.
    /// A row that is followed by deeper ones holds them.
    int depth = 0;
    /// It stands for whole processes, so its share is of all dumps and not of its own.
    bool isProcess = false;

    Scope scope(const Profile& profile) const;
};

std::vector<ScopeRow> scopeRows(const Profile& profile);

/// The name of the program that started a dump's process; empty if the profile does not have that one.
std::string_view parentProgramOf(const Profile& profile, const Dump& dump);

/// Any set of sections, under the name that it has in `scopeRows`, or else by their number.
Scope scopeOfSections(const Profile& profile, std::vector<std::size_t> sections);

/// Those of `scope` whose thread's name fits one of the patterns, which may hold `*` and `?`. Throws an `Error` that
/// lists the names if a pattern fits none.
Scope threadsNamed(const Profile& profile, const Scope& scope, std::span<const std::string> patterns);

/// The threads that ran beside a section: those of its run, without the dumps that repeat its own or each other.
Scope runScope(const Profile& profile, std::size_t section);

/// What a scope of `old` is in a profile that was read again, or has grown.
std::optional<Scope> sameScopeIn(const Profile& profile, const Profile& old, const Scope& scope);

} // namespace capview
