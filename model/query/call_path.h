#pragma once

#include "model/query/slice.h"

/// Functions and calls by their text, which finds them again after a change of query, a reload or a new build.
namespace capview {

struct FunctionName {
    std::string module, linkerName, file;
    Position position;

    static FunctionName of(const FunctionTable& names, FunctionId function);
    /// `kNoFunction` if the table does not have this very one.
    FunctionId in(const FunctionTable& names) const {
        return linkerName == names.linkerName(kProgramFunction) ? kProgramFunction
                                                                : names.find(module, linkerName, file, position);
    }

    bool operator==(const FunctionName&) const = default;
};

/// Outermost call first. The program's is empty.
using CallPath = std::vector<FunctionName>;

CallPath callPathOf(const Slice& slice, NodeId node);

/// The node at that path; `kNoNode` if there is none.
NodeId nodeAtPath(const Slice& slice, const CallPath& path);

/// The node that the path became through a focus, a fold or their undoing: a call of the same function whose path has
/// lost or gained as few steps as may be. `kNoNode` if there is none.
NodeId nodeNearPath(const Slice& slice, const CallPath& path);

/// For each node of `from`, the node of `to` with the same call path, or `kNoNode`.
std::vector<NodeId> matchNodes(const Slice& from, const Slice& to);

} // namespace capview
