#pragma once

#include "views/state/expansion.h"
#include "views/tree/warm_calls.h"

#include <map>

namespace capview {

/// Which calls share a box: a run of calls that pass their cost on, or the cold callees of one call.
class BoxSharing {
public:
    enum class Role : std::uint8_t {
        Own,    ///< It has a box to itself.
        Hidden, ///< With all below it.
        InRun,  ///< Its box is that of the run's last call.
        EndsRun,
        ForCold, ///< Its box stands for all its cold siblings, and it is the first of them.
    };
    /// A longer run leaves out the calls after its first.
    static constexpr std::size_t kMostLines = 6;

    struct Run {
        std::vector<NodeId> calls;

        std::size_t lineCount() const { return std::min(calls.size(), kMostLines); }
        /// How many calls the second line stands for, or 0 if it is an ordinary one.
        std::size_t leftOut() const { return calls.size() > kMostLines ? calls.size() - kMostLines + 1 : 0; }
        NodeId callOn(std::size_t line) const { return calls[line < 2 ? line : calls.size() - lineCount() + line]; }
        std::size_t lineOf(NodeId call) const;
    };
    struct Cold {
        Count count = 0;
        Cost total = 0, totalBefore = 0; ///< They differ only in a comparison.
    };

    /// The `pruned` calls are hidden, with all below them.
    BoxSharing(const Scene& scene, const WarmCalls& warm, const Expansion::Flags& flags,
               std::span<const NodeId> pruned);

    Role roleOf(NodeId node) const { return roles_[node]; }
    /// Null unless the call is in a run.
    const Run* runOf(NodeId node) const;
    const std::vector<Run>& runs() const { return runs_; }
    /// By the node that is `ForCold`.
    const std::map<NodeId, Cold>& cold() const { return cold_; }

private:
    void shareCold(const Scene& scene, const WarmCalls& warm, NodeId caller);

    Zeroed<Role> roles_;
    std::vector<Run> runs_; ///< In pre-order.
    std::map<NodeId, Cold> cold_;
};

} // namespace capview
