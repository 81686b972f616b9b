#pragma once

#include "model/analysis/waits.h"
#include "model/compare/sample_weights.h"
#include "model/findings/findings.h"
#include "model/query/own_code.h"

namespace capview {

/// A sampled slice with fewer has no findings.
constexpr double kLeastSamplesInAll = 30;

/// The findings of one slice as they are made, and the wording that they share.
class FindingList {
public:
    explicit FindingList(const Slice& subject);

    const Slice& slice;
    const CallTree& tree = slice.tree();
    const std::vector<Cost>& total = slice.costs().total;
    const Waits waits{slice};
    /// The cost in view, without that of workers that wait for work.
    const Cost busy = total[kRoot] - waits.idleCostBetween(kRoot, tree.size());
    std::vector<Finding> found;

    /// Whether it is this much of `busy`.
    bool matters(Cost cost, double percent = 2) const;
    /// Whether enough samples are behind this much of a function's cost, or none are needed.
    bool isSupported(FunctionId function, Cost cost) const;

    /// The kind of the waiting call that the node is, or is inside.
    Wait waitAround(NodeId node) const;
    bool isUsers(NodeId node) const;
    /// Neither the user's code nor that of a library which the user chose.
    bool isRuntime(NodeId node) const;
    /// The nearest caller that is the user's code, with a name if any has one; `kNoNode` if there is none.
    NodeId usersCaller(NodeId node) const;

    /// The calls that a finding has summed up, whose insides are no news.
    void markExplained(std::span<const NodeId> nodes);
    bool isExplained(NodeId node) const { return node != kNoNode && isExplained_[node]; }

    std::string named(FunctionId function) const;
    std::string namedAt(NodeId node) const { return named(tree.function[node]); }
    /// `12.0 ms (3.0 %)`.
    std::string figure(Cost cost) const;
    /// `3.0 %`, without idle threads if there are any to speak of.
    std::string shareText(Cost cost) const;
    /// Whether the recorder's probes leave more doubt about a node's cost than that comes to.
    bool isMostlyProbe(NodeId node, bool bySelf = false) const;
    /// Ends its sentence. Returns false, and adds nothing, if the finding has too little behind it.
    bool add(Finding finding);

private:
    bool hasIdleThreads() const { return busy < total[kRoot] - total[kRoot] / 20; }

    const SampleWeights weights_{slice};
    const SystemCode system_{slice.profile()};
    std::vector<bool> isExplained_;
    mutable std::vector<std::optional<bool>> isUsers_; ///< By function.
};

} // namespace capview
