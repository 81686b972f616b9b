#include "model/tables/lists.h"

#include "model/base/progress.h"
#include "model/tables/change_columns.h"
#include "model/tables/cost_tables.h"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>

namespace capview {
namespace {

SharedTable listOf(Table table, std::string_view firstSort, std::shared_ptr<const void> owner) {
    table.columns = table.columnsIn(InWindow);
    std::ranges::stable_partition(table.columns, [](const Column& column) { return column.key == "name"; });
    return std::make_shared<SortableTable>(std::move(table), firstSort, std::move(owner));
}

/// For a list without a column of modules. Python's `exec` calls hundreds of functions named `<module>`.
void tellNamesakesApart(Table& table, const FunctionTable& names) {
    tsl::robin_map<std::string_view, FunctionId> firstOfName;
    const auto sharedNames = std::make_shared<tsl::robin_set<std::string_view>>();
    for (std::size_t row = 0; row < table.rows; stopIfCancelled(++row)) {
        const FunctionId function = table.function(row);
        const auto [first, isNew] = firstOfName.try_emplace(names.linkerName(function), function);
        if (!isNew && names.module(first->second) != names.module(function))
            sharedNames->insert(first->first);
    }
    Column& column = table.columns[table.indexOf("name")];
    column.text = [&names, sharedNames, name = column.text, function = table.function](std::size_t row) {
        const std::string_view module = names.module(function(row));
        const bool needsModule = !module.empty() && sharedNames->contains(names.linkerName(function(row)));
        return needsModule ? name(row).append(" in ").append(module) : name(row);
    };
}

Table namedEdges(const Slice& slice, const std::vector<Edge>& edges, std::string heading,
                 const std::vector<std::string>& keys) {
    std::vector<FunctionCost> costs(edges.size());
    std::ranges::transform(edges, costs.begin(), [](const Edge& edge) { return costsOf(edge); });
    Table table = tableOfEdges(slice, std::move(costs));
    table.columns = table.pick(keys);
    tellNamesakesApart(table, slice.names());
    table.reword("name", std::move(heading), "Double-click one to go there.");
    return table;
}

} // namespace

SharedTable functionList(const SharedSlice& slice, std::span<const Beside> beside) {
    return listOf(tableOfFunctions(*slice, slice->functions().size(), std::identity(), beside), "self", slice);
}

SharedTable moduleList(const SharedSlice& slice, Grouping grouping) {
    Table table = tableOfModules(*slice, moduleCosts(*slice, grouping), grouping);
    table.columns.front().key = "name";
    const std::string total = slice->isTreeEstimated() ? "Estimated total" : "Total";
    table.reword("calls", "Calls", "Of all its functions.");
    table.reword("self", "Self", "The cost of its functions alone.");
    table.reword("self_percent", "Self %", "As a share of the program or the focus.");
    table.reword("total", total, "With callees, counting each call once.");
    table.reword("total_percent", total + " %", "As a share of the program or the focus.");
    return listOf(std::move(table), "self", slice);
}

SharedTable changeList(const std::shared_ptr<const Comparison>& comparison) {
    const FunctionChange* changes = comparison->rows.data();
    const Slice &before = *comparison->before, &after = *comparison->after;
    const auto judge = [changes, &whole = *comparison](std::size_t row, Part part) {
        return verdictOnFunction(whole, changes[row].function, part);
    };
    Table table{"functions", comparison->rows.size(), [changes](std::size_t row) { return changes[row].function; },
                [judge, &before](std::size_t row) { return before.share(judge(row, Part::Self).sureChange()); }};
    addNames(table, after);
    table.columns = table.pick({"name"});
    table.add(textColumn({"status", "Status", "New, gone, or with the same self cost but for noise."},
                         [changes, judge](std::size_t row) {
                             return !changes[row].before              ? "new"
                                    : !changes[row].after             ? "gone"
                                    : judge(row, Part::Self).isSame() ? "same"
                                                                      : "";
                         }));
    const auto side = [changes](const FunctionCost* FunctionChange::* costs) {
        return [=](std::size_t row) { return changes[row].*costs ? SideCosts(*(changes[row].*costs)) : SideCosts(); };
    };
    const ChangeColumns sides{*comparison, side(&FunctionChange::before), side(&FunctionChange::after), judge};
    for (const std::string key : {"self", "total", "calls"}) {
        if (!figureOf(key)->isFilledBy(sourcesIn(after) & (sourcesIn(before) | FromTotals)))
            continue;
        Table group;
        sides.add(group, *figureOf(key), InWindow);
        group.reword("old_" + key, "before");
        group.reword("new_" + key, "after");
        group.columns = group.pick({key + "_change", key + "_noise", "old_" + key, "new_" + key});
        group.columns.front().key = key;
        std::ranges::move(group.columns, std::back_inserter(table.columns));
    }
    return listOf(std::move(table), "self", comparison);
}

SharedTable edgeList(const SharedSlice& slice, const std::vector<Edge>& edges, std::string heading) {
    Table table = namedEdges(*slice, edges, std::move(heading), {"name", "calls", "total"});
    table.reword("calls", "Calls", "Between these two functions.");
    table.reword("total", slice->isListEstimated() || slice->areTotalsEstimated() ? "Estimate" : "Total",
                 "The cost of these calls, with callees.");
    return listOf(std::move(table), "total", slice);
}

std::vector<Edge> edgeChanges(const std::vector<Edge>& before, std::vector<Edge> after) {
    tsl::robin_map<FunctionId, std::size_t> places;
    for (const Edge& edge : after)
        places.emplace(edge.function, places.size());
    for (const Edge& edge : before) {
        const auto [place, isGone] = places.try_emplace(edge.function, after.size());
        Edge& change = isGone ? after.emplace_back(edge.function, 0, 0, edge.node) : after[place->second];
        change.calls = changeOf(edge.calls, change.calls);
        change.cost = changeOf(edge.cost, change.cost);
        change.before = edge.cost;
    }
    return after;
}

SharedTable edgeChangeList(const std::shared_ptr<const Comparison>& comparison, const std::vector<Edge>& changes,
                           std::string heading) {
    Table table = namedEdges(*comparison->before, changes, std::move(heading), {"name"});
    const auto all = std::make_shared<const std::vector<Edge>>(changes);
    table.share = [all, &whole = *comparison](std::size_t row) {
        const Edge& edge = (*all)[row];
        const Cost after = edge.cost == kUnknown ? kUnknown : edge.before + edge.cost;
        return whole.before->share(verdictOnCosts(whole, edge.before, after).sureChange());
    };
    if (comparison->before->hasCalls() && comparison->after->hasCalls())
        table.add(changeColumn({"calls", "± Calls", "After less before."},
                               [all](std::size_t row) { return (*all)[row].calls; }));
    table.add(changeColumn(
        {"total", "Change", "In the cost of these calls, with callees: after less before."},
        [all](std::size_t row) { return (*all)[row].cost; }, comparison->after->metric()));
    return listOf(std::move(table), "total", comparison);
}

} // namespace capview
