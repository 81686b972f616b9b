#include "model/tables/listing.h"

#include "model/analysis/modules.h"
#include "model/analysis/row_order.h"
#include "model/base/parallel.h"
#include "model/text/caseless.h"
#include "model/text/names.h"
#include "model/text/units.h"

#include <tsl/robin_map.h>

#include <cmath>

namespace capview {
namespace {

using enum FunctionColumn;
using Figure = std::function<Cost(std::size_t row)>;
using Wording = std::function<std::string(Cost)>;

Listing::Column figureColumn(std::string heading, std::string meaning, const Figure& figure, const Wording& wording,
                             std::optional<FunctionColumn> kind = {}, bool bySize = false) {
    return {std::move(heading), std::move(meaning), [=](std::size_t row) { return wording(figure(row)); },
            [=](std::size_t row) -> std::optional<double> {
                const Cost value = figure(row);
                return value == kUnknown ? std::nullopt : std::optional<double>(bySize ? std::abs(value) : value);
            },
            kind};
}

Listing::Column textColumn(std::string heading, std::string meaning,
                           const std::function<std::string_view(std::size_t row)>& name,
                           std::optional<FunctionColumn> kind = {}) {
    return {std::move(heading),
            std::move(meaning),
            [name](std::size_t row) { return std::string(name(row)); },
            {},
            kind,
            name};
}

Wording asCost(const SharedSlice& slice) {
    return [slice](Cost cost) { return formatCost(cost, slice->metric()); };
}

Wording asShare(const SharedSlice& slice) {
    return [slice](Cost cost) { return formatShare(slice->share(cost)); };
}

/// The edges by name, coloured by their cost as a share of `slice`.
std::shared_ptr<Listing> namedEdges(const SharedSlice& slice, const std::shared_ptr<const std::vector<Edge>>& all,
                                    std::string heading) {
    auto listing = std::make_shared<Listing>();
    listing->rows = all->size();
    listing->function = [all](std::size_t row) { return (*all)[row].function; };
    listing->share = [=](std::size_t row) { return slice->share((*all)[row].cost); };
    listing->columns.push_back(textColumn(std::move(heading), "Double-click one to go there.", [=](std::size_t row) {
        return slice->nameOfFunction((*all)[row].function);
    }));
    return listing;
}

} // namespace

const std::vector<std::uint32_t>& Listing::order(std::size_t column) const {
    std::call_once(ordered_.at(column), [&] {
        orders_[column] =
            columns[column].value ? orderByValue(rows, columns[column].value) : orderByText(rows, [&](std::size_t row) {
                // The return type is the first thing to go from a name on screen.
                return withoutReturnType(columns[column].name(row));
            });
    });
    return orders_[column];
}

const std::array<std::size_t, 2>& Listing::extremes(std::size_t column) const {
    std::call_once(scanned_.at(column), [&] {
        std::pair<double, std::size_t> least{INFINITY, 0}, most{-INFINITY, 0};
        for (std::size_t row = 0; columns[column].value && row < rows; ++row) {
            if (const std::optional<double> value = columns[column].value(row)) {
                least = std::min(least, {*value, row});
                most = std::max(most, {*value, row});
            }
        }
        extremes_[column] = {least.second, most.second};
    });
    return extremes_[column];
}

void Listing::prepare() const {
    for (std::size_t column = 0; column < columns.size(); ++column) {
        extremes(column);
        if (columns[column].kind == Self)
            order(column);
    }
}

std::vector<char> Listing::matching(const QString& text) const {
    const CaselessPattern pattern(text);
    return flagged(rows, [&](std::size_t row) {
        return text.isEmpty() || std::ranges::any_of(columns, [&](const Column& column) {
                   return column.name && pattern.isIn(column.name(row));
               });
    });
}

SharedListing functionListing(const SharedSlice& slice) {
    auto listing = std::make_shared<Listing>();
    const FunctionCost* costs = slice->functions().data();
    listing->rows = slice->functions().size();
    listing->function = [costs](std::size_t row) { return costs[row].function; };
    listing->share = [=](std::size_t row) { return slice->share(costs[row].shownSelf()); };
    for (const FunctionColumn kind : columnsOf(*slice)) {
        Listing::Column& column =
            listing->columns.emplace_back(std::string(headingOf(kind)), std::string(meaningOf(kind)));
        column.text = [=](std::size_t row) { return cellText(*slice, costs[row], kind); };
        if (isTextColumn(kind))
            column.name = [=](std::size_t row) { return cellName(*slice, costs[row], kind); };
        else
            column.value = [=](std::size_t row) { return cellValue(costs[row], kind); };
        column.kind = kind;
    }
    return listing;
}

SharedListing moduleListing(const SharedSlice& slice) {
    auto listing = std::make_shared<Listing>();
    const auto modules = std::make_shared<const std::vector<ModuleCost>>(moduleCosts(*slice));
    const auto figure = [modules](auto member) {
        return [=](std::size_t row) { return static_cast<Cost>((*modules)[row].*member); };
    };
    listing->rows = modules->size();
    listing->function = [modules](std::size_t row) { return (*modules)[row].heaviest; };
    listing->share = [=](std::size_t row) { return slice->share((*modules)[row].self); };
    const auto name = [modules](std::size_t row) { return moduleLabel((*modules)[row].name); };
    std::vector<Listing::Column>& columns = listing->columns;
    columns.push_back(textColumn("Module", "A program or a library.", name, Name));
    columns.push_back(figureColumn("Functions", "How many of its functions the list has.",
                                   figure(&ModuleCost::functions), formatCount));
    if (slice->hasCalls())
        columns.push_back(
            figureColumn("Calls", "Of all its functions.", figure(&ModuleCost::calls), formatCount, Calls));
    columns.push_back(
        figureColumn("Self", "The cost of its functions alone.", figure(&ModuleCost::self), asCost(slice), Self));
    columns.push_back(
        figureColumn("Self %", "As a share of the program's cost.", figure(&ModuleCost::self), asShare(slice)));
    if (slice->profile().shape != Shape::Flat) {
        const std::string heading = slice->isTreeEstimated() ? "Estimated total" : "Total";
        columns.push_back(figureColumn(heading, "With callees, counting each call once.", figure(&ModuleCost::total),
                                       asCost(slice), Total));
        columns.push_back(figureColumn(heading + " %", "As a share of the program's cost.", figure(&ModuleCost::total),
                                       asShare(slice)));
    }
    return listing;
}

SharedListing changeListing(const std::shared_ptr<const Comparison>& comparison) {
    auto listing = std::make_shared<Listing>();
    const FunctionChange* changes = comparison->rows.data();
    const SharedSlice after = comparison->after;
    listing->rows = comparison->rows.size();
    listing->function = [changes](std::size_t row) { return changes[row].function; };
    listing->share = [=](std::size_t row) { return comparison->before->share(changes[row].selfChange()); };
    std::vector<Listing::Column>& columns = listing->columns;
    columns.push_back(textColumn(
        "Function", std::string(meaningOf(Name)),
        [=](std::size_t row) { return after->names().name(changes[row].function); }, Name));
    columns.push_back(textColumn("Status", "Whether only one side has the function.", [=](std::size_t row) {
        return !changes[row].before ? "new" : !changes[row].after ? "gone" : "";
    }));
    const auto addSides = [&](FunctionColumn kind, auto change, auto figure, const Metric& metric) {
        const Wording wording = [metric](Cost cost) { return formatCost(cost, metric); };
        const std::string heading(headingOf(kind)), meaning(meaningOf(kind));
        const auto side = [=](const FunctionCost* FunctionChange::* cost) {
            return [=](std::size_t row) {
                return changes[row].*cost ? std::invoke(figure, changes[row].*cost) : kUnknown;
            };
        };
        columns.push_back(figureColumn(
            heading + " change", "After less before. Sorts by size, up or down.",
            [=](std::size_t row) { return std::invoke(change, changes[row]); },
            [metric](Cost cost) { return formatChange(cost, metric); }, kind, true));
        columns.push_back(figureColumn("before", meaning, side(&FunctionChange::before), wording));
        columns.push_back(figureColumn("after", meaning, side(&FunctionChange::after), wording));
    };
    addSides(Self, &FunctionChange::selfChange, &FunctionCost::shownSelf, after->metric());
    if (after->profile().shape != Shape::Flat)
        addSides(Total, &FunctionChange::totalChange, &FunctionCost::shownTotal, after->metric());
    if (after->hasCalls() && comparison->before->hasCalls())
        addSides(Calls, &FunctionChange::callsChange, &FunctionCost::calls, Metric());
    return listing;
}

SharedListing edgeListing(const SharedSlice& slice, std::vector<Edge> edges, std::string heading) {
    const auto all = std::make_shared<const std::vector<Edge>>(std::move(edges));
    const auto listing = namedEdges(slice, all, std::move(heading));
    if (slice->hasCalls())
        listing->columns.push_back(figureColumn(
            "Calls", "Between these two functions.", [all](std::size_t row) { return (*all)[row].calls; },
            formatCount));
    listing->columns.push_back(figureColumn(
        slice->isListEstimated() || slice->areTotalsEstimated() ? "Estimate" : "Total",
        "The cost of these calls, with callees.", [all](std::size_t row) { return (*all)[row].cost; }, asCost(slice),
        Self));
    return listing;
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
    }
    return after;
}

SharedListing edgeChangeListing(const Comparison& comparison, std::vector<Edge> changes, std::string heading) {
    const auto all = std::make_shared<const std::vector<Edge>>(std::move(changes));
    const auto listing = namedEdges(comparison.before, all, std::move(heading));
    if (comparison.before->hasCalls() && comparison.after->hasCalls())
        listing->columns.push_back(figureColumn(
            "± Calls", "After less before.", [all](std::size_t row) { return (*all)[row].calls; },
            [](Cost calls) { return formatChange(calls, {}); }, {}, true));
    listing->columns.push_back(figureColumn(
        "Change", "In the cost of these calls, with callees: after less before.",
        [all](std::size_t row) { return (*all)[row].cost; },
        [metric = comparison.after->metric()](Cost cost) { return formatChange(cost, metric); }, Self, true));
    return listing;
}

} // namespace capview
