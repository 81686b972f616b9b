#pragma once

#include "model/base/metric.h"
#include "model/base/notices.h"
#include "model/profile/call_graph.h"
#include "model/profile/samples.h"
#include "model/profile/site_log.h"

#include <map>
#include <memory>

namespace capview {

enum class Shape { Tree, Graph, Flat };

/// Labels and values, in the file's order.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// What is not known is 0 or empty.
struct ProcessFacts {
    std::int64_t id = 0, parent = 0;
    std::string command; ///< With its arguments, which may be secrets: no export carries it.
};

/// One process at one moment. Most formats hold just one.
struct Dump {
    std::string program; ///< Names the program node.
    std::string title;   ///< Tells dumps of one file apart: the time, or the process.
    Facts facts;
    std::string run;    ///< Shared by the dumps of one recording; empty if the file does not say.
    std::string series; ///< If not empty, a later dump with the same `run` and `series` repeats this one.
    std::string time;   ///< When it was taken, as `2024-01-31 23:59:59`; empty if the file does not say.
    ProcessFacts process;
    bool isIncomplete = false; ///< Some of what the process did is missing.
    bool isPeak = false;       ///< It stands for its series, in place of the last, because most memory was in use.
};

/// A thread of one dump, or a processor.
struct Section {
    std::string name;  ///< Stands alone: `ZOOMAN.EXE Thread: 1 <2>`.
    std::string label; ///< Stands under its dump: `1 main`.
    std::size_t dump = 0;
    /// The file's own sum of its dump's other sections, to be used in their place and never added to them.
    bool isSummary = false;
    CallTree tree;   ///< For `Shape::Tree`.
    CallGraph graph; ///< For the other shapes.

    std::int64_t threadId = 0; ///< 0 if it is not known.
    std::string threadName;    ///< As the program gave it, so many threads may share one.
    /// In a difference of two runs: for each metric, the cost that shares are of. Otherwise empty.
    std::vector<Cost> shareBases;

    // Beside the tree, as far as the input has them.
    Samples samples;
    Spans spans;
    SitePaths sitePaths;
    std::vector<SlowCall> slowestCalls; ///< For an input that keeps only some of its calls, in order of start.
    std::vector<TimeRange> running;     ///< When the thread had a processor, in order.

    GraphSites graphSites; ///< Beside the graph.

    /// Program time: the cost of all that the section holds.
    Cost total(std::size_t metric) const;
    /// For builders: gives its samples and site paths this many metrics, at no cost where they have none.
    void fillMetrics(std::size_t metrics);
};

/// What a file says about a function besides its cost.
struct FunctionDetails {
    Facts facts;
    /// Hits by place in the function, such as byte offset or source line, in order.
    std::vector<std::pair<std::string, Count>> buckets;
};

/// Everything read from a file. Readers fill it; after loading it is shared, and never changes.
struct Profile {
    std::string format;
    Shape shape = Shape::Tree;
    FunctionTable functions;
    SiteTable sites;
    LabelTable labels;
    std::vector<Metric> metrics;
    std::size_t defaultMetric = 0;
    std::vector<Dump> dumps;
    std::vector<Section> sections;       ///< After loading there is at least one, and each has every metric.
    std::string sectionKind = "threads"; ///< What a dump's sections are, in the plural.
    std::map<FunctionId, FunctionDetails> details;
    bool hasContexts = false; ///< The file lists a function once for each chain of callers.
    Notices notices;
    std::vector<std::string> paths; ///< Of the files that it was read from.

    std::optional<std::size_t> metricNamed(std::string_view name) const;

    /// For formats whose files say how many metrics there are.
    void addMetric(Metric metric);
    /// Adds a section to the last dump, starting one if there is none.
    Section& addSection(std::string name, std::string label);
};

using SharedProfile = std::shared_ptr<const Profile>;

/// The last step in making a profile. Names its modules, marks the real calls of inlined functions, states what its
/// metrics leave unstated, and adds the names that a tree made from a graph or a flat table needs.
void settle(Profile& profile);

} // namespace capview
