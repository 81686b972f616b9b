#pragma once

#include "model/query/slice.h"

#include <functional>

/// What the writers have in common.
namespace capview {

constexpr const char* kEstimateNote = "the call paths are estimated from a call graph";
constexpr const char* kExporter = "CapView " CAPVIEW_VERSION;

/// A cost for each node, such that they add up to the tree's total. These are the self costs, except where a file's own
/// totals are not their sums, as in a CAP dump after rounding: the totals win, since these formats can hold only one.
std::vector<Cost> stackWeights(const CallTree& tree, std::size_t metric);
/// Without decimals. The running sum is what is rounded, so that the errors do not add up.
std::vector<Cost> wholeNumbers(std::vector<Cost> costs, int decimals);
bool hasNegative(std::span<const Cost> costs);
/// Throws an `Error` that names the format if there is a negative cost.
void refuseNegative(std::span<const Cost> costs, std::string_view format);

/// Calls `visit(node, stack)` for each node, with its functions from the outermost. The program's own stack is itself.
template <typename Visit>
void forEachStack(const CallTree& tree, Visit visit) {
    std::vector<FunctionId> stack;
    for (NodeId node = kRoot; node < tree.size(); ++node) {
        stack.resize(node == kRoot ? 0 : tree.depth[node] - 1);
        stack.push_back(tree.function[node]);
        visit(node, std::span<const FunctionId>(stack));
    }
}

/// The frames in all the stacks of a tree, which grow with the square of its depth.
std::uint64_t framesIn(const CallTree& tree);

/// The metrics that can be written, the slice's own among them. A changed estimate has no others.
std::vector<std::size_t> knownMetrics(const Slice& slice);

/// Visits a slice for each section, in call order, or the slice itself if it cannot be taken apart.
void forEachThread(const Slice& slice, const std::function<void(const Slice&)>& visit);

/// Numbers functions, or other things with ids, from 0 as they are met.
class Numbering {
public:
    explicit Numbering(std::size_t ids) : numbers_(ids, kNone) {}

    std::uint32_t of(FunctionId function) {
        if (numbers_[function] == kNone) {
            numbers_[function] = met_.size();
            met_.push_back(function);
        }
        return numbers_[function];
    }
    const std::vector<FunctionId>& met() const { return met_; }

private:
    static constexpr std::uint32_t kNone = ~0U;

    std::vector<std::uint32_t> numbers_;
    std::vector<FunctionId> met_;
};

/// Printable text without the characters that a format gives a meaning.
std::string replacing(std::string_view text, std::string_view characters, char replacement);

} // namespace capview
