#include "model/query/transforms.h"

#include "model/base/parallel.h"
#include "model/profile/tree_builder.h"
#include "model/query/tree_order.h"
#include "model/text/demangling.h"
#include "model/text/names.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <cctype>

namespace capview {
namespace {

using Kind = Transform::Kind;
using Flags = std::vector<char>;

/// Makes a new tree from the nodes of an old one, which must be placed in pre-order.
class Rebuilder {
public:
    explicit Rebuilder(const Slice& slice)
        : slice_(slice), old_(slice.tree()), builder_(old_.columns()), places_(old_.size(), kNoNode) {}

    /// `kNoNode` if it was left out.
    NodeId placeOf(NodeId node) const { return places_[node]; }
    NodeId child(NodeId parent, NodeId node) { return builder_.child(parent, old_.function[node]); }

    /// Adds all of the node's figures to `place`.
    void put(NodeId node, NodeId place) {
        builder_.absorb(places_[node] = place, old_, node);
        takeFromParent(node);
    }

    /// Adds the node's cost, but not its calls, to its caller.
    void dissolve(NodeId node) {
        const NodeId place = places_[node] = places_[old_.parent[node]];
        CallTree& rows = builder_.rows();
        rows.marks[place] |= old_.marks[node] & SelfUnknown;
        for (std::size_t metric = 0; metric < rows.costs.size(); ++metric)
            addTo(rows.costs[metric].self[place], old_.costs[metric].self[node]);
    }

    CallTree finish() {
        CallTree& rows = builder_.rows();
        for (CostColumns& cost : rows.costs)
            for (NodeId node = rows.size() - 1; node > kRoot; --node)
                addTo(cost.total[rows.parent[node]], cost.total[node]);
        if (slice_.order() == ChildOrder::ByCall)
            return builder_.finish(TreeBuilder::Totals::AsGiven);
        return sortedByCost(rows, slice_.metricIndex());
    }

private:
    /// Until `finish`, totals leave out those of children. Summing self costs instead would lose a file's own totals,
    /// which need not be such sums.
    void takeFromParent(NodeId node) {
        const NodeId place = node == kRoot ? kNoNode : places_[old_.parent[node]];
        for (std::size_t metric = 0; place != kNoNode && metric < old_.costs.size(); ++metric)
            addTo(builder_.rows().costs[metric].total[place], -old_.costs[metric].total[node]);
    }

    const Slice& slice_;
    const CallTree& old_;
    TreeBuilder builder_;
    std::vector<NodeId> places_;
};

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
        if (const FunctionId exact = names_.find(name.module, own, name.file); exact != kNoFunction)
            return function == exact;
        if (!names_.hasName(function))
            return module == name.module || !modules_.contains(name.module);
        return (module == name.module || names_.find(name.module, own, file) == kNoFunction) &&
               (file == name.file || names_.find(module, own, name.file) == kNoFunction);
    }
    Flags all(const FunctionName& name) const {
        return flagged(names_.size(), [&](FunctionId function) { return fits(function, name); });
    }

private:
    const FunctionTable& names_;
    tsl::robin_set<std::string_view> modules_;
};

enum class Step { Keep, Enter, Skip };

/// Keeps the subtrees at which `stepAt` says so, as children of the program node.
template <typename StepAt>
CallTree focused(const Slice& slice, const StepAt& stepAt) {
    const CallTree& tree = slice.tree();
    Rebuilder rebuilder(slice);
    for (NodeId top = 1; top < tree.size();) {
        const Step step = stepAt(top);
        for (NodeId node = top; step == Step::Keep && node < tree.end[top]; ++node)
            rebuilder.put(node, rebuilder.child(node == top ? kRoot : rebuilder.placeOf(tree.parent[node]), node));
        top = step == Step::Enter ? top + 1 : tree.end[top];
    }
    return rebuilder.finish();
}

CallTree folded(const Slice& slice, const Flags& hidden) {
    const CallTree& tree = slice.tree();
    Rebuilder rebuilder(slice);
    rebuilder.put(kRoot, kRoot);
    for (NodeId node = 1; node < tree.size(); ++node) {
        if (hidden[tree.function[node]])
            rebuilder.dissolve(node);
        else
            rebuilder.put(node, rebuilder.child(rebuilder.placeOf(tree.parent[node]), node));
    }
    return rebuilder.finish();
}

CallTree withoutRecursion(const Slice& slice) {
    const CallTree& tree = slice.tree();
    const Flags canRecurse = flagged(slice.names().size(), [&](FunctionId id) { return slice.names().hasName(id); });
    // The path in the new tree is `path[0..level]`. A recursive call cuts it short, and its return must bring the rest
    // back, so each open call remembers what it overwrote.
    struct Entry {
        NodeId place = kRoot;
        FunctionId function = kProgramFunction;
    };
    struct Open {
        std::uint32_t level = 0, earlierLevel = 0;
        Entry earlier;
    };
    std::vector<Entry> path(*std::ranges::max_element(tree.depth) + 1);
    std::vector<std::uint32_t> levelOf(slice.names().size());
    std::vector<Open> open(1);
    Rebuilder rebuilder(slice);
    rebuilder.put(kRoot, kRoot);
    for (NodeId node = 1; node < tree.size(); ++node) {
        for (; open.size() > tree.depth[node]; open.pop_back()) {
            levelOf[path[open.back().level].function] = open.back().earlierLevel;
            path[open.back().level] = open.back().earlier;
        }
        const FunctionId function = tree.function[node];
        const std::uint32_t outer = levelOf[function], current = open.back().level;
        const bool recurses = canRecurse[function] && outer <= current && path[outer].function == function;
        const std::uint32_t level = recurses ? outer : current + 1;
        open.push_back({level, outer, path[level]});
        if (!recurses)
            path[level] = {rebuilder.child(path[current].place, node), function};
        levelOf[function] = level;
        rebuilder.put(node, path[level].place);
    }
    return rebuilder.finish();
}

Flags inNamespace(const FunctionTable& names, std::string_view scope) {
    return flagged(names.size(), [&](FunctionId function) {
        const std::string_view name = names.name(function);
        return name.find(scope) != std::string_view::npos && shorten(name, Shortening::NoReturnType).starts_with(scope);
    });
}

CallTree transformed(const Slice& slice, const Transform& transform) {
    const FunctionTable& names = slice.names();
    const CallTree& tree = slice.tree();
    switch (transform.kind) {
    case Kind::FocusSubtree:
        return focused(slice, [&, &path = transform.functions, matcher = NameMatcher(names)](NodeId node) {
            if (!matcher.fits(tree.function[node], path[tree.depth[node] - 1]))
                return Step::Skip;
            return tree.depth[node] == path.size() ? Step::Keep : Step::Enter;
        });
    case Kind::FocusFunction:
        return focused(slice, [&, wanted = NameMatcher(names).all(transform.functions.back())](NodeId node) {
            return wanted[tree.function[node]] ? Step::Keep : Step::Enter;
        });
    case Kind::HideFunction:
        return folded(slice, NameMatcher(names).all(transform.functions.back()));
    case Kind::FoldModule:
        if (!transform.members.empty())
            return folded(slice, transform.members);
        return folded(slice, flagged(names.size(), [&](FunctionId id) { return names.module(id) == transform.text; }));
    case Kind::FoldNamespace:
        return folded(slice, inNamespace(names, transform.text));
    default:
        return withoutRecursion(slice);
    }
}

} // namespace

FunctionName FunctionName::of(const FunctionTable& names, FunctionId function) {
    return {std::string(names.module(function)), std::string(names.linkerName(function)),
            std::string(names.file(function))};
}

Transform Transform::focusSubtree(const Slice& slice, NodeId node) {
    Transform transform{Kind::FocusSubtree};
    for (const NodeId step : slice.tree().pathTo(node))
        if (step != kRoot)
            transform.functions.push_back(FunctionName::of(slice.names(), slice.tree().function[step]));
    return transform;
}

Transform Transform::focusFunction(const Slice& slice, FunctionId function) {
    return function == kProgramFunction ? Transform{Kind::FocusSubtree}
                                        : Transform{Kind::FocusFunction, {FunctionName::of(slice.names(), function)}};
}

Transform Transform::hideFunction(const Slice& slice, FunctionId function) {
    return {Kind::HideFunction, {FunctionName::of(slice.names(), function)}};
}

std::string Transform::label() const {
    const std::string name =
        functions.empty() ? "the program"
                          : briefName(demangle(functions.back().linkerName).value_or(functions.back().linkerName));
    switch (kind) {
    case Kind::FocusSubtree:
        return "Focus on " + name;
    case Kind::FocusFunction:
        return "All calls of " + name;
    case Kind::HideFunction:
        return "Hide " + name;
    case Kind::CollapseRecursion:
        return "Collapse recursion";
    default:
        return "Fold " + text;
    }
}

SharedSlice applied(SharedSlice slice, std::span<const Transform> transforms) {
    for (const Transform& transform : transforms)
        if (transform.kind != Kind::FocusSubtree || !transform.functions.empty())
            slice = std::make_shared<Slice>(*slice, transformed(*slice, transform));
    return slice;
}

std::string outermostNamespace(std::string_view name) {
    const std::string text = shorten(name, Shortening::NoReturnType);
    const std::size_t end =
        std::ranges::find_if(text, [](unsigned char c) { return !std::isalnum(c) && c != '_'; }) - text.begin();
    const std::string_view rest = std::string_view(text).substr(end);
    // A compiler's copy of a C function only looks like a member of a package.
    const auto isCopy = [&](std::string_view suffix) { return rest.starts_with(suffix); };
    if (end == 0 || std::ranges::any_of(std::array{".cold", ".part.", ".isra.", ".constprop.", ".llvm."}, isCopy))
        return {};
    if (rest.starts_with("::"))
        return text.substr(0, end + 2);
    return rest.size() > 1 && (rest[0] == '.' || rest[0] == '/') ? text.substr(0, end + 1) : "";
}

} // namespace capview
