#pragma once

#include "model/query/slice.h"

/// The stage of a query that applies its filter.
namespace capview {

/// What a filter keeps of a scope, summed for each node of the scope's tree.
class Tally {
public:
    /// `near` may be null, or a tally of the same tree. If little lies between their ranges, only that is read.
    Tally(const Slice& whole, Filter filter, const Tally* near = nullptr);

    /// The call paths of `whole` that have anything left, with just that. Calls are counted where the input has every
    /// one of them, and are otherwise unknown.
    SharedSlice sliceOf(const SharedSlice& whole) const;

private:
    void add(const Slice& whole, const Sieve& sieve, Cost sign);
    void addSamples(const Section& section, std::span<const NodeId> places, const Sieve& sieve, Cost sign);
    void addSpans(const Section& section, std::span<const NodeId> places, const Sieve& sieve, Cost sign);
    /// For each node, the calls that began before the range and last into it.
    std::vector<Count> callsUnderWay(const Slice& whole) const;

    /// A node's cells: its self cost in each metric, then its samples, then the calls that start in the range.
    Cost* cellsOf(NodeId node) { return &cells_[node * (metrics_ + 2)]; }
    const Cost* cellsOf(NodeId node) const { return &cells_[node * (metrics_ + 2)]; }

    Filter filter_;
    Sieve sieve_;
    std::size_t metrics_;
    std::vector<Cost> cells_;
    std::vector<CallLengths> lengths_; ///< Empty if there are too many calls in the range.
};

/// `whole` itself if the filter is empty.
SharedSlice narrowed(const SharedSlice& whole, const Filter& filter);

/// What a filter keeps of the program time of each section.
std::vector<Cost> sectionTotals(const Profile& profile, const Filter& filter, std::size_t metric);

/// Sentences to show with a slice whose filter makes its figures estimates, or leaves out sections.
std::vector<std::string> filterCaveats(const Slice& slice);

} // namespace capview
