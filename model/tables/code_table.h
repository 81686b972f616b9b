#pragma once

#include "model/analysis/code_rows.h"
#include "model/tables/beside.h"

namespace capview {

/// A function's lines or instructions. The slice must outlive the table. In the window a further metric has one column,
/// with a line's self cost and a call's total.
Table tableOfCode(const Slice& slice, const std::shared_ptr<const std::vector<CodeRow>>& rows, Cost shareBase,
                  SiteDetail detail, std::span<const Beside> beside);

/// `(inlined)`, `(1,200 calls)` and the like, to follow a callee's name; may be empty.
std::string remarkOnCall(const CodeRow& call);
/// `taken 30.0 % of 10×`; empty if the profile does not count the row's jumps.
std::string remarkOnJump(const CodeRow& instruction);

} // namespace capview
