#include "model/compare/comparison.h"

#include "model/base/error.h"
#include "model/base/parallel.h"
#include "model/compare/noise.h"
#include "model/compare/runs.h"
#include "model/compare/side_transforms.h"
#include "model/query/tree_union.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace capview {
namespace {

/// One side of a comparison, on its way into the common functions, metric and tree.
struct Side {
    const Slice& slice;
    std::vector<FunctionId> ids;
    int exponent = 0;
    std::vector<SharedSlice> runs = runsOf(slice);
    std::span<const Layer> layers;

    Cost scaled(Cost cost) const { return cost == kUnknown || exponent == 0 ? cost : shifted(cost, exponent); }
    double runCount() const { return static_cast<double>(std::max<std::size_t>(runs.size(), 1)); }
    Cost perRun(Cost sum) const { return sum == kUnknown || runs.empty() ? sum : roundedCost(sum / runCount()); }
    Count callsPerRun(Count calls) const { return calls > 0 ? std::max<Count>(perRun(calls), 1) : calls; }
    Cost mean(Cost sum) const { return perRun(scaled(sum)); }
    std::vector<Cost> scaled(std::vector<Cost> costs) const {
        for (Cost& cost : costs)
            cost = mean(cost);
        return costs;
    }
    CallLengths scaled(const CallLengths& lengths) const {
        return {scaled(lengths.first), scaled(lengths.shortest), scaled(lengths.longest)};
    }
    Columns columns() const { return {1, slice.hasCalls(), slice.hasCallLengths()}; }

    /// `shape` with this side's figures.
    CallTree treeOn(CallTree shape) const {
        addFigures(shape, layers, columns(), slice.metricIndex());
        if (exponent != 0 || !runs.empty()) {
            shape.costs = {{scaled(shape.costs[0].self), scaled(shape.costs[0].total)}};
            for (CallLengths& lengths : shape.lengths)
                lengths = scaled(lengths);
            for (Count& calls : shape.calls)
                calls = callsPerRun(calls);
        }
        return shape;
    }

    std::vector<FunctionCost> list() const {
        std::vector<FunctionCost> rows = slice.functions();
        for (FunctionCost& row : rows)
            row = {ids[row.function],   row.marks,       callsPerRun(row.calls),
                   mean(row.self),      mean(row.total), row.everyLevel * std::pow(10, exponent) / runCount(),
                   scaled(row.lengths), scaled(row.p50), scaled(row.p99)};
        return rows;
    }

    std::optional<CallGraph> graph() const {
        const CallGraph* own = slice.graph();
        if (!own)
            return std::nullopt;
        const std::size_t metric = slice.metricIndex();
        CallGraph graph = *own;
        graph.costs = {{scaled(own->costs[metric].self), scaled(own->costs[metric].total)}};
        if (!own->arcs.costs.empty()) {
            graph.arcs.costs = {scaled(own->arcs.costs[metric])};
            graph.arcs.everyLevel = {scaled(own->arcs.costsAtEveryLevel(metric))};
        }
        for (FunctionId& function : graph.function)
            function = ids[function];
        return graph;
    }
};

using Sides = std::array<Side, 2>;
using Trees = std::vector<const CallTree*>;

std::vector<FunctionId> usedFunctions(const Slice& slice, const Trees& trees) {
    std::vector<bool> isUsed(slice.names().size());
    for (const CallTree* tree : trees)
        for (const FunctionId function : tree->function)
            isUsed[function] = true;
    for (const FunctionCost& row : slice.functions())
        isUsed[row.function] = true;
    std::vector<FunctionId> used;
    for (FunctionId function = 1; function < isUsed.size(); ++function)
        if (isUsed[function])
            used.push_back(function);
    return used;
}

auto callsOf(const Slice& slice) {
    return [&slice](const std::function<void(FunctionId, FunctionId)>& visit) {
        if (const CallGraph* graph = slice.graph()) {
            for (ArcId arc = 0; arc < graph->arcs.size(); ++arc)
                visit(graph->function[graph->arcs.caller[arc]], graph->function[graph->arcs.callee[arc]]);
            return;
        }
        for (const CallTree* tree : slice.treeParts())
            for (NodeId node = 1; node < tree->size(); ++node)
                visit(tree->function[tree->parent[node]], tree->function[node]);
    };
}

std::string described(const Metric& metric) {
    return metric.name == metric.unit || metric.unit.empty() ? metric.name : metric.name + " in " + metric.unit;
}

/// The trees of both sides. Each side is told which are its own.
std::vector<Layer> layersOf(Sides& sides) {
    std::vector<Layer> layers;
    for (std::size_t index = 0; const Side& side : sides) {
        const double scale = std::pow(10, side.exponent) / side.runCount();
        for (std::size_t run = 0; run < std::max<std::size_t>(side.runs.size(), 1); ++run)
            for (const CallTree* tree : (side.runs.empty() ? side.slice : *side.runs[run]).treeParts())
                layers.push_back({tree, side.slice.metricIndex(), index, scale, side.ids});
        ++index;
    }
    const auto firstAfter = std::ranges::find(layers, 1U, &Layer::side);
    sides[0].layers = {layers.begin(), firstAfter};
    sides[1].layers = {firstAfter, layers.end()};
    return layers;
}

std::vector<Presence> presencesOf(std::span<const Layer> layers, NodeId nodes) {
    std::vector presences(nodes, Presence::Neither);
    for (const Layer& layer : layers) {
        const Presence alone = layer.side == 0 ? Presence::Gone : Presence::New;
        for (const NodeId place : layer.places)
            presences[place] =
                presences[place] == Presence::Neither || presences[place] == alone ? alone : Presence::Both;
    }
    presences[kRoot] = Presence::Both;
    return presences;
}

std::vector<FunctionChange> changesOf(const Slice& before, const Slice& after) {
    struct Keyed {
        std::pair<Cost, Cost> size;
        FunctionChange change;
    };

    std::vector<Keyed> keyed;
    for (FunctionId function = 0; function < after.names().size(); ++function)
        if (const FunctionChange row{function, before.costOf(function), after.costOf(function)};
            row.before || row.after)
            keyed.push_back({{sizeOfChange(row.selfChange()), sizeOfChange(row.totalChange())}, row});
    std::ranges::stable_sort(keyed, std::greater(), &Keyed::size);
    std::vector<FunctionChange> rows(keyed.size());
    std::ranges::transform(keyed, rows.begin(), &Keyed::change);
    return rows;
}

struct Match {
    FunctionTable functions;
    CommonIds ids;
};

Match matchOf(const Slice& before, const Slice& after, bool hasPaths) {
    if (before.metric().unit != after.metric().unit)
        throw Error("the first measures " + described(before.metric()) + " and the second " +
                    described(after.metric()) + ": different units cannot be compared");
    std::array<std::vector<FunctionId>, 2> used;
    parallelFor(2, [&](std::size_t index) {
        const Slice& slice = index ? after : before;
        used[index] = usedFunctions(slice, hasPaths ? slice.treeParts() : Trees());
    });
    Match match;
    match.ids = matchFunctions({before.names(), used[0], callsOf(before)}, {after.names(), used[1], callsOf(after)},
                               match.functions);
    return match;
}

Comparison comparisonOf(const Slice& before, const Slice& after, Match match, bool hasPaths) {
    const auto profile = std::make_shared<Profile>();
    const int decimals = std::max(before.metric().decimals, after.metric().decimals);
    profile->format = before.profile().format == after.profile().format ? after.profile().format : "mixed";
    profile->shape = before.isTreeEstimated() || after.isTreeEstimated()
                         ? Shape::Graph
                         : std::max(before.profile().shape, after.profile().shape);
    profile->metrics = {
        {after.metric().name, after.metric().unit, decimals, after.metric().kind, after.metric().method}};
    profile->functions = std::move(match.functions);
    Sides sides{Side{before, std::move(match.ids.before), decimals - before.metric().decimals},
                Side{after, std::move(match.ids.after), decimals - after.metric().decimals}};
    for (const Side& side : sides) {
        profile->dumps.push_back({.program = std::string(side.slice.nameOf(kRoot))});
        profile->addSection(side.slice.scope().name, side.slice.scope().name).tree = CallTree(side.columns());
    }

    std::vector<Layer> layers = hasPaths ? layersOf(sides) : std::vector<Layer>();
    std::array<CallTree, 2> shapes{unitedShape(layers, profile->functions.size(), ChildOrder::ByCost), CallTree()};
    shapes[1] = shapes[0];
    Comparison comparison{.nodes = presencesOf(layers, shapes[0].size()),
                          .formerModules = std::move(match.ids.formerModules)};
    parallelFor(2, [&](std::size_t index) {
        const Side& side = sides[index];
        comparison.scatters[index] = std::make_shared<Scatter>(
            Scatter::Input{side.slice, side.runs, side.layers, side.ids, std::pow(10, side.exponent)},
            profile->functions.size(), shapes[index].size());
        (index ? comparison.after : comparison.before) =
            std::make_shared<Slice>(profile, sectionScope(*profile, index),
                                    Slice::Contents{side.mean(side.slice.total()),
                                                    side.treeOn(std::move(shapes[index])), side.list(), side.graph()});
    });
    comparison.rows = changesOf(*comparison.before, *comparison.after);
    return comparison;
}

} // namespace

std::size_t counterpartMetric(const Profile& own, std::size_t metric, const Profile& other) {
    const std::string& wanted = own.metrics[metric].name;
    if (const std::optional<std::size_t> same = other.metricNamed(wanted))
        return *same;
    if (own.metricNamed(other.metrics[other.defaultMetric].name))
        throw Error("the other profile does not measure " + wanted + ", so that cannot be compared");
    return other.defaultMetric;
}

Cost changeOf(Cost before, Cost after) {
    addOrUnknown(after, before == kUnknown ? kUnknown : -before);
    return after;
}

Cost sizeOfChange(Cost change) {
    return change == kUnknown ? -1 : std::abs(change);
}

Share growthOf(Cost before, Cost after) {
    const Cost change = changeOf(before, after);
    return change == kUnknown ? Share() : shareOf(change, std::abs(before));
}

Cost FunctionChange::selfChange() const {
    return changeOf(before ? before->shownSelf() : 0, after ? after->shownSelf() : 0);
}

Cost FunctionChange::totalChange() const {
    return changeOf(before ? before->shownTotal() : 0, after ? after->shownTotal() : 0);
}

void Comparison::takeSharesOfFocus() {
    if (before->costs().total[kRoot] == 0)
        return;
    for (SharedSlice* side : {&before, &after, &sources[0], &sources[1]})
        *side = std::make_shared<Slice>((*side)->withSharesOfFocus());
}

std::string_view Comparison::moduleBefore(FunctionId function) const {
    const auto moved = formerModules.find(function);
    return moved == formerModules.end() ? before->names().module(function) : moved->second;
}

Cost Comparison::totalChange(NodeId node) const {
    return changeOf(before->tree().shownTotal(node, 0), after->tree().shownTotal(node, 0));
}

Cost Comparison::selfChange(NodeId node) const {
    return changeOf(before->tree().shownSelf(node, 0), after->tree().shownSelf(node, 0));
}

Comparison compare(const Slice& before, const Slice& after) {
    return comparisonOf(before, after, matchOf(before, after, true), true);
}

Comparison compare(const SharedSlice& before, const SharedSlice& after, std::span<const Transform> transforms,
                   std::span<const CallPath> opened) {
    Match match = matchOf(*before, *after, true);
    const auto own = forEachSide(transforms, before->names(), after->names(), match.functions, match.ids);
    std::array sources{before, after};
    parallelFor(
        2, [&](std::size_t index) { sources[index] = withBoxesOpened(applied(sources[index], own[index]), opened); });
    Comparison comparison = comparisonOf(*sources[0], *sources[1], std::move(match), true);
    comparison.sources = sources;
    return comparison;
}

Comparison compareLists(const Slice& before, const Slice& after) {
    return comparisonOf(before, after, matchOf(before, after, false), false);
}

} // namespace capview
