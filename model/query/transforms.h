#pragma once

#include "model/query/call_path.h"

namespace capview {

/// A change to the tree. What is hidden or folded gives its self cost to its caller, which also gets its callees.
struct Transform {
    enum class Kind {
        FocusSubtree,
        FocusFunction,
        HideFunction,
        CollapseRecursion,
        FoldModule,
        FoldNamespace,
        FoldSystemCode,
        FoldInlined
    };

    Kind kind = Kind::CollapseRecursion;
    CallPath functions; ///< Or one function.
    std::string text;   ///< A module, or a namespace with its separator: `std::`.
    /// For one side of a comparison: whether each of its functions counts as the module's. Otherwise empty.
    std::vector<char> members;

    /// The path is that in `slice`, so the transform belongs after those that made `slice`.
    static Transform focusSubtree(const Slice& slice, NodeId node);
    /// All outermost calls of the function, as one.
    static Transform focusFunction(const Slice& slice, FunctionId function);
    static Transform hideFunction(const Slice& slice, FunctionId function);
    /// A call of a function that is already on its path, directly or not, joins the outer call.
    static Transform collapseRecursion() { return {Kind::CollapseRecursion}; }
    static Transform foldModule(std::string_view module) { return {Kind::FoldModule, {}, std::string(module)}; }
    static Transform foldNamespace(std::string_view scope) { return {Kind::FoldNamespace, {}, std::string(scope)}; }
    /// "Only my code". See `SystemCode`.
    static Transform foldSystemCode() { return {Kind::FoldSystemCode}; }
    static Transform foldInlined() { return {Kind::FoldInlined}; }

    bool isFocus() const { return kind <= Kind::FocusFunction && !functions.empty(); }
    /// For a breadcrumb: `Focus on dedupe`.
    std::string label() const;
    bool operator==(const Transform&) const = default;
};

/// Shares keep their base, and the program node's total is the cost still in view. Cost that has no
/// caller left is the program node's own, and has a row in the list. A focus on what the slice does not have leaves the
/// program node alone. A call graph's tree is estimated anew from the focus.
SharedSlice transformed(const SharedSlice& slice, const Transform& transform);

/// The slice after each transform in turn; the same slice if there are none.
SharedSlice applied(SharedSlice slice, std::span<const Transform> transforms);

/// What to give `withBoxesOpened` so that `node` shows its smaller calls one by one; nothing if it does already.
std::vector<CallPath> boxesToOpen(const Slice& slice, NodeId node);
SharedSlice withBoxesOpened(const SharedSlice& slice, std::span<const CallPath> opened);

/// `std::` for `void std::sort<int*>(int*, int*)`, `runtime.` for `runtime.mallocgc`; empty if there is none.
std::string outermostNamespace(std::string_view name);

} // namespace capview
