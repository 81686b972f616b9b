#pragma once

#include "model/base/decimal.h"
#include "model/profile/section_builder.h"

namespace capview {

/// Stack frames that name their parents, and samples that name frames: V8's CPU profile, whole or in pieces.
struct V8Profile {
    struct Node {
        std::int64_t id = kUnknown, parent = kUnknown;
        FunctionId function = kNoFunction; ///< `kProgramFunction` for V8's own root.
        Count hits = 0;
    };
    /// How often a node was seen on one of its lines.
    struct Ticks {
        std::int64_t node = kUnknown, line = 0;
        Count count = 0;
    };
    struct Sample {
        Time time;
        Cost weight;
        std::int64_t node, line = 0;
    };

    std::vector<Node> nodes;
    std::vector<std::pair<std::int64_t, std::int64_t>> parentOfChild;
    std::vector<Ticks> ticks;          ///< Those of a node are together.
    std::vector<std::int64_t> samples; ///< Node ids.
    std::vector<Cost> gaps;            ///< Before each sample, in nanoseconds.
    std::vector<std::int64_t> lines;   ///< Of each sample, if any.
    std::optional<Decimal> start;      ///< In microseconds.

    bool empty() const { return nodes.empty() && samples.empty() && gaps.empty(); }
    /// Takes in the next piece.
    void append(V8Profile piece);

    /// In order of time. Each lasts until the next one.
    std::vector<Sample> takeTimedSamples(Notices& notices);
    /// Each weighs 1. If there are none, each node's hits stand for them.
    std::vector<Sample> countedSamples() const;

    /// Adds samples of these nodes to a section: their weights to `metric`, and their number to its `sampleCounts`.
    void addTo(SectionBuilder& section, std::span<const Sample> chosen, std::size_t metric, Profile& profile) const;
};

} // namespace capview
