#include "model/query/transforms.h"

#include "model/base/parallel.h"
#include "model/query/graph_folding.h"
#include "model/query/own_code.h"
#include "model/text/demangling.h"
#include "model/text/names.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <cctype>
#include <ranges>

namespace capview {
namespace {

using Kind = Transform::Kind;
using Flags = std::vector<char>;

/// Tells whether a function is the one that a name stands for.
class NameMatcher {
public:
    explicit NameMatcher(const FunctionTable& names) : names_(names) {
        for (FunctionId function = 1; function < names.size(); ++function)
            modules_.insert(names.module(function));
    }

    /// One that the profile does not have was moved, or its module or file renamed: its nearest namesake fits then.
    bool fits(FunctionId function, const FunctionName& name) const {
        const std::string_view own = names_.linkerName(function), module = names_.module(function),
                               file = names_.file(function);
        if (own != name.linkerName && names_.name(function) != name.linkerName)
            return false;
        if (const FunctionId exact = names_.find(name.module, own, name.file, name.position); exact != kNoFunction)
            return function == exact;
        if (!names_.hasName(function))
            return module == name.module || !modules_.contains(name.module);
        const Position position = names_.position(function);
        return (module == name.module || names_.find(name.module, own, file, position) == kNoFunction) &&
               (file == name.file || names_.find(module, own, name.file, position) == kNoFunction);
    }
    Flags all(const FunctionName& name) const {
        return flagged(names_.size(), [&](FunctionId function) { return fits(function, name); });
    }

private:
    const FunctionTable& names_;
    tsl::robin_set<std::string_view> modules_;
};

Flags inNamespace(const FunctionTable& names, std::string_view scope) {
    return flagged(names.size(), [&](FunctionId function) {
        const std::string_view name = names.name(function);
        return name.find(scope) != std::string_view::npos && shorten(name, Shortening::NoReturnType).starts_with(scope);
    });
}

/// Of the functions that a transform hides or folds.
Flags hiddenBy(const Transform& transform, const Profile& profile) {
    const FunctionTable& names = profile.functions;
    switch (transform.kind) {
    case Kind::HideFunction:
        return NameMatcher(names).all(transform.functions.back());
    case Kind::FoldModule:
        return transform.members.empty()
                   ? flagged(names.size(), [&](FunctionId id) { return names.module(id) == transform.text; })
                   : transform.members;
    case Kind::FoldNamespace:
        return inNamespace(names, transform.text);
    case Kind::FoldSystemCode:
        return flagged(profile.functions.size(),
                       [system = SystemCode(profile)](FunctionId id) { return system.has(id); });
    case Kind::FoldInlined:
        return flagged(names.size(), [&](FunctionId id) { return names.has(id, Trait::Inlined); });
    default:
        return Flags(names.size());
    }
}

Reshaped reshaped(const Slice& slice, const Transform& transform) {
    const FunctionTable& names = slice.names();
    const CallTree& tree = slice.tree();
    switch (transform.kind) {
    case Kind::FocusSubtree:
        return focused(tree, names, [&, &path = transform.functions, matcher = NameMatcher(names)](NodeId node) {
            if (!matcher.fits(tree.function[node], path[tree.depth[node] - 1]))
                return FocusStep::Skip;
            return tree.depth[node] == path.size() ? FocusStep::Keep : FocusStep::Enter;
        });
    case Kind::FocusFunction:
        return focused(tree, names, [&, wanted = NameMatcher(names).all(transform.functions.back())](NodeId node) {
            return wanted[tree.function[node]] ? FocusStep::Keep : FocusStep::Enter;
        });
    case Kind::CollapseRecursion:
        return withoutRecursion(tree, names);
    case Kind::FoldInlined:
        return withoutHidden(tree, names, hiddenBy(transform, slice.profile()), ReallyCalled);
    default:
        return withoutHidden(tree, names, hiddenBy(transform, slice.profile()));
    }
}

/// The slice whose estimate this one was made from.
const Slice& estimatedSource(const Slice& slice) {
    const Slice* source = &slice;
    while (source->source())
        source = source->source().get();
    return *source;
}

/// Whether a graph can still tell what an estimated tree leaves out: it has no losses, and no focus was cut from its
/// tree.
bool followsItsGraph(const Slice& slice) {
    const Slice* stage = &slice;
    while (stage->transform() && !stage->transform()->isFocus())
        stage = stage->source().get();
    return slice.isTreeEstimated() && !stage->source() && stage->graph() &&
           std::ranges::none_of(stage->wholeGraph().costs[slice.metricIndex()].self,
                                [](Cost self) { return self < 0; });
}

SharedSlice withTreeReshaped(const SharedSlice& slice, const Transform& transform) {
    auto result = std::make_shared<Slice>(slice, reshaped(*slice, transform), std::make_shared<Transform>(transform));
    if (followsItsGraph(*result)) {
        // An estimated tree's own list would lack all that is in its smaller calls.
        Flags isHidden(slice->names().size());
        for (const Slice* stage = result.get(); stage->source(); stage = stage->source().get())
            std::ranges::transform(isHidden, hiddenBy(*stage->transform(), slice->profile()), isHidden.begin(),
                                   std::bit_or<char>());
        result->setFunctions(functionCostsWithout(*estimatedSource(*result).graph(), slice->metricIndex(), isHidden));
    }
    return result;
}

/// The same transforms on another estimate.
SharedSlice estimatedAnew(const Slice& slice, Estimate estimate) {
    if (!slice.source())
        return std::make_shared<Slice>(slice, std::move(estimate));
    return withTreeReshaped(estimatedAnew(*slice.source(), std::move(estimate)), *slice.transform());
}

/// Shorter than the path if the graph lacks one of its functions.
std::vector<GraphRow> rowsOn(const CallPath& path, const Slice& slice) {
    const std::vector<FunctionId>& functions = slice.wholeGraph().function;
    std::vector<GraphRow> rows;
    for (const FunctionName& name : path)
        if (const auto row = std::ranges::find(functions, name.in(slice.names())); row != functions.end())
            rows.push_back(row - functions.begin());
    return rows;
}

/// Opens boxes on the way, if the path leads into their smaller calls.
std::optional<Cost> estimatedCostAt(const Slice& slice, const CallPath& path) {
    auto detailed = std::make_shared<const Slice>(slice);
    for (CallPath known = path, lastKnown = path;; lastKnown = std::exchange(known, path)) {
        NodeId node = nodeAtPath(*detailed, known);
        for (; node == kNoNode; node = nodeAtPath(*detailed, known))
            known.pop_back();
        if (known.size() == path.size())
            return detailed->costs().total[node];
        if (known.size() == lastKnown.size())
            return std::nullopt;
        detailed = withBoxesOpened(detailed, boxesToOpen(*detailed, node));
    }
}

/// None where only the tree can be reshaped: for what is no focus, or not on one function of the graph, or with losses.
std::optional<GraphFocus> graphFocusOf(const Slice& slice, const Transform& transform) {
    if (!transform.isFocus() || !followsItsGraph(slice))
        return std::nullopt;
    const Slice& source = estimatedSource(slice);
    const std::vector<GraphRow> rows = rowsOn(transform.functions, source);
    const FunctionId function = transform.functions.back().in(slice.names());
    if (rows.size() < transform.functions.size() || !slice.costOf(function) || !source.costOf(function))
        return std::nullopt;
    if (transform.kind == Kind::FocusFunction)
        return GraphFocus{rows, source.costOf(function)->total};
    const std::optional<Cost> cost = estimatedCostAt(slice, transform.functions);
    return cost ? std::optional(GraphFocus{rows, *cost}) : std::nullopt;
}

} // namespace

Transform Transform::focusSubtree(const Slice& slice, NodeId node) {
    return {Kind::FocusSubtree, callPathOf(slice, node)};
}

Transform Transform::focusFunction(const Slice& slice, FunctionId function) {
    return function == kProgramFunction ? Transform{Kind::FocusSubtree}
                                        : Transform{Kind::FocusFunction, {FunctionName::of(slice.names(), function)}};
}

Transform Transform::hideFunction(const Slice& slice, FunctionId function) {
    return {Kind::HideFunction, {FunctionName::of(slice.names(), function)}};
}

std::string Transform::label() const {
    const std::string name = functions.empty() ? "the program" : briefName(readableName(functions.back().linkerName));
    switch (kind) {
    case Kind::FocusSubtree:
        return "Focus on " + name;
    case Kind::FocusFunction:
        return "All calls of " + name;
    case Kind::HideFunction:
        return "Hide " + name;
    case Kind::CollapseRecursion:
        return "Collapse recursion";
    case Kind::FoldSystemCode:
        return "Only my code";
    case Kind::FoldInlined:
        return "Fold inlined functions";
    default:
        return "Fold " + text;
    }
}

SharedSlice transformed(const SharedSlice& slice, const Transform& transform) {
    if (transform.kind == Kind::FocusSubtree && transform.functions.empty())
        return slice;
    if (std::optional<GraphFocus> focus = graphFocusOf(*slice, transform))
        return estimatedAnew(*slice, {std::move(focus)});
    return withTreeReshaped(slice, transform);
}

SharedSlice applied(SharedSlice slice, std::span<const Transform> transforms) {
    for (const Transform& transform : transforms)
        slice = transformed(slice, transform);
    return slice;
}

std::vector<CallPath> boxesToOpen(const Slice& slice, NodeId node) {
    std::vector<NodeId> sums;
    if (slice.isTreeEstimated())
        for (const NodeId child : slice.tree().children(node))
            if (isSmallerCalls(slice.names(), slice.tree().function[child]))
                sums.push_back(child);

    // Transforms may have joined several such sums into one.
    const Slice* stage = &slice;
    for (; stage->source() && !sums.empty(); stage = stage->source().get()) {
        const std::vector<NodeId> joined = std::exchange(sums, {});
        for (NodeId part = 1; part < stage->places().size(); ++part)
            if (std::ranges::binary_search(joined, stage->places()[part]))
                sums.push_back(part);
    }
    constexpr std::size_t kMostAtOnce = 50;
    std::ranges::stable_sort(sums, std::greater(), [&](NodeId sum) { return stage->costs().total[sum]; });
    std::vector<CallPath> paths;
    for (const NodeId sum : sums | std::views::take(kMostAtOnce))
        paths.push_back(callPathOf(*stage, stage->tree().parent[sum]));
    return paths;
}

SharedSlice withBoxesOpened(const SharedSlice& slice, std::span<const CallPath> opened) {
    if (!slice->isTreeEstimated() || opened.empty())
        return slice;
    Estimate estimate = estimatedSource(*slice).estimate();
    for (const CallPath& path : opened)
        if (std::vector<GraphRow> rows = rowsOn(path, *slice); rows.size() == path.size())
            estimate.opened.push_back(std::move(rows));
    return estimatedAnew(*slice, std::move(estimate));
}

std::string outermostNamespace(std::string_view name) {
    const std::string text = shorten(name, Shortening::NoReturnType);
    const std::size_t end =
        std::ranges::find_if(text, [](unsigned char c) { return !std::isalnum(c) && c != '_'; }) - text.begin();
    const std::string_view rest = std::string_view(text).substr(end);
    // A compiler's copy of a C function only looks like a member of a package.
    if (end == 0 || withoutCopyMark(rest).empty())
        return {};
    if (rest.starts_with("::"))
        return text.substr(0, end + 2);
    return rest.size() > 1 && (rest[0] == '.' || rest[0] == '/') ? text.substr(0, end + 1) : "";
}

} // namespace capview
