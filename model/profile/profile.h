#pragma once

#include "model/base/metric.h"
#include "model/base/notices.h"
#include "model/profile/call_graph.h"

#include <map>
#include <memory>

namespace capview {

enum class Shape { Tree, Graph, Flat };

/// Labels and values, in the file's order.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// One process at one moment. Most formats hold just one.
struct Dump {
    std::string program; ///< Names the program node.
    std::string title;   ///< Tells dumps of one file apart: the time, or the process.
    Facts facts;
    std::string run;    ///< Shared by the dumps of one recording; empty if the file does not say.
    std::string series; ///< If not empty, a later dump with the same `run` and `series` repeats this one.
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

    /// Program time: the cost of all that the section holds.
    Cost total(std::size_t metric) const;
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
    std::vector<Metric> metrics;
    std::size_t defaultMetric = 0;
    std::vector<Dump> dumps;
    std::vector<Section> sections;       ///< After loading there is at least one, and each has every metric.
    std::string sectionKind = "threads"; ///< What a dump's sections are, in the plural.
    std::map<FunctionId, FunctionDetails> details;
    Notices notices;

    /// For formats whose files say how many metrics there are.
    void addMetric(Metric metric);
    /// Adds a section to the last dump, starting one if there is none.
    Section& addSection(std::string name, std::string label);
};

using SharedProfile = std::shared_ptr<const Profile>;

/// Adds the names that a tree made from a graph or a flat table needs, while the profile can still change.
void addTreeNames(Profile& profile);

} // namespace capview
