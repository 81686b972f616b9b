#pragma once

#include "model/analysis/code_rows.h"

namespace capview {

/// What the profile and the binary say of a function's lines, before any source is read.
struct LineCosts {
    struct Figures {
        std::vector<Cost> self, total;
        std::vector<CodeRow> calls;
    };

    std::map<CodeRow::Line, Figures> lines; ///< Cost without a line is under the empty one.
    CodeRow::Line start;                    ///< Of the definition, as far as it is known.
    bool isStartCertain = false;
    bool hasCosts = false;
    /// The callees that no line is known to call.
    std::vector<CodeRow> unplacedCalls;

    /// Marks a call on the lines that make it.
    void place(CodeRow call, std::span<const CodeRow::Line> callers);
};

/// Self cost lies on the innermost line. Inlined code also counts in the total of each line that it was called from.
LineCosts lineCostsOf(const Slice& slice, FunctionId function, CodeFinder& finder, Progress& progress);

} // namespace capview
