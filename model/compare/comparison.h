#pragma once

#include "model/query/transforms.h"

#include <array>

namespace capview {

class Scatter;

enum class Presence : std::uint8_t { Neither = 0, Gone = 1, New = 2, Both = 3 };

/// A function on both sides. Null where a side does not have it; the figures last as long as the comparison's slices.
struct FunctionChange {
    FunctionId function = kNoFunction;
    const FunctionCost* before = nullptr;
    const FunctionCost* after = nullptr;

    /// After less before, where a side without the function has none. `kUnknown` if either is.
    Cost selfChange() const;
    Cost totalChange() const;
};

/// Two slices with one function table, one metric and one shape of tree: the union of their call paths, with siblings
/// by the greater of their two totals. A `FunctionId` or a `NodeId` means the same in both. A node that one side lacks
/// has no cost there. Each side keeps its own list, arcs and program time. Those of repeated runs are the mean of a
/// run.
struct Comparison {
    SharedSlice before, after;
    /// Biggest change in self cost first, then in total.
    std::vector<FunctionChange> rows;
    std::vector<Presence> nodes; ///< By `NodeId`.
    /// For the few functions that `moduleBefore` does not find in the table.
    std::map<FunctionId, std::string> formerModules;
    /// If it was made with transforms: the slices that they gave, before and after, with their own names and metrics.
    std::array<SharedSlice, 2> sources;
    std::array<std::shared_ptr<const Scatter>, 2> scatters; ///< For the verdicts of noise.h.

    Presence presenceOfNode(NodeId node) const { return nodes[node]; }

    /// After a focus, makes each side's shares those of its focus. What is new has no cost before to be a share of, and
    /// keeps shares of the program.
    void takeSharesOfFocus();

    /// The module that held the function before, by its later name if it was renamed.
    std::string_view moduleBefore(FunctionId function) const;
    Cost totalChange(NodeId node) const;
    Cost selfChange(NodeId node) const;
};

/// Functions match by name, even if their module or source file was renamed, and are known by their later name.
/// Throws an `Error` with the reason if the units differ.
Comparison compare(const Slice& before, const Slice& after);
/// The same after the transforms, which may use either side's names. Functions match as they do without them.
Comparison compare(const SharedSlice& before, const SharedSlice& after, std::span<const Transform> transforms,
                   std::span<const CallPath> opened = {});
/// With no call paths in its trees, which are most of the work.
Comparison compareLists(const Slice& before, const Slice& after);

/// The metric of `other` to compare with one of `own`: that of the same name, or else its default, since formats name
/// time differently. Throws an `Error` if that default is known to be something else.
std::size_t counterpartMetric(const Profile& own, std::size_t metric, const Profile& other);

/// `after - before`; `kUnknown` if either is.
Cost changeOf(Cost before, Cost after);
/// For ranking changes, up or down. An unknown one is the least.
Cost sizeOfChange(Cost change);
/// The change in percent of `before`; none if that is nothing, or unknown.
Share growthOf(Cost before, Cost after);

} // namespace capview
