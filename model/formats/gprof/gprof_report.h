#pragma once

#include "model/io/scan.h"
#include "model/profile/profile.h"

namespace capview {
class Input;
}

namespace capview::gprof {

/// The number in brackets by which a report refers to a function.
using Index = std::int64_t;
constexpr Index kNoIndex = -1;

/// A function or, in a line-by-line report, a piece of one.
struct Symbol {
    std::string name, file, address;
    Count line = 0;
    Index index = kNoIndex;
    std::string cycle;         ///< Its number; empty if it is in none.
    bool isSuppressed = false; ///< gprof was told to print no entry for it.

    bool hasFigures = false; ///< False if the call graph only mentions it.
    Decimal self, children;
    Count calls = kUnknown, callsToItself = 0;
};

struct Arc {
    Decimal self, children;
    Count calls = 0;
};

/// The tables of one run of gprof, as printed.
struct Report {
    std::vector<Symbol> flat;
    std::map<Index, Symbol> graph;
    std::map<std::pair<Index, Index>, Arc> arcs; ///< By caller and callee.
    std::string unit = "seconds";
    Decimal sample; ///< What one hit counts as; zero if the report does not say.
    Facts facts;
};

/// Adds a report as a dump of its own, with one section.
void addReport(Profile& profile, Report report);

/// Reads what gprof printed.
void readText(Input& input, Profile& profile);

} // namespace capview::gprof
