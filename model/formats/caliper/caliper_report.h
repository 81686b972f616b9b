#pragma once

#include "model/profile/profile.h"

/// An HP Caliper report as printed. Functions are named `module::function`.
namespace capview::caliper {

/// A row of a summary of processes, threads, load modules or functions.
struct SummaryRow {
    std::string name, file;
    Count samples = 0;
    Count calls = kUnknown;
    double cumulativePercent = 0;
};

struct Detail {
    std::string name, address, file, firstLine;
    double percent = 0;
    Count samples = 0;
    std::map<std::pair<std::string, Count>, Count> lines; ///< By file and line.
};

struct Path {
    double percent = 0;
    std::vector<std::string> frames; ///< Innermost first.
};

/// A function of the call graph. Without percentages, it is only mentioned in other entries.
struct Entry {
    std::string name;
    std::optional<double> totalPercent; ///< Of all samples.
    double selfPercent = 0;             ///< Of this entry's total.
    Count calls = kUnknown;
};

struct Arc {
    Count entry = 0;    ///< The end under which it is listed.
    double percent = 0; ///< Of that entry's total.
    Count calls = kUnknown;
};

/// The tables of one thread, or of all the threads of a process.
struct Listing {
    Count total = kUnknown;
    std::vector<SummaryRow> modules, functions;
    std::vector<Detail> details;
    std::vector<Path> paths;
    std::map<Count, Entry> entries;              ///< By index.
    std::map<std::pair<Count, Count>, Arc> arcs; ///< By the indexes of caller and callee.

    bool isEmpty() const {
        return modules.empty() && functions.empty() && details.empty() && paths.empty() && entries.empty();
    }
};

struct Process {
    std::string program, id;
    Facts facts;
    Listing whole;
    std::vector<SummaryRow> threadSummary;
    std::map<std::string, Listing> threads;
};

struct Report {
    std::string metric;
    /// scgprof and cgprof share time out by call count; cstack measures it.
    bool isEstimated = false;
    Facts facts;
    std::vector<SummaryRow> processSummary;
    std::vector<Process> processes;
};

/// Fills a profile with a dump for each process and a section for each listing.
void build(Profile& profile, Report report);

/// The module and the function in a printed name.
std::pair<std::string_view, std::string> splitName(std::string_view name);

/// Gives a section the functions of a listing, their lines, and its call graph if it has one. Returns the function of
/// each of its details, or `kNoFunction`.
/// `files` gives the source files of the functions that only another listing's summary places.
std::vector<FunctionId> fillGraph(Section& section, const Listing& listing,
                                  const std::map<std::string, std::string>& files, bool isEstimated, Profile& profile);

} // namespace capview::caliper
