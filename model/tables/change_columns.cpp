#include "model/tables/change_columns.h"

#include "model/text/units.h"

namespace capview {
namespace {

Cost amountIn(const Figure& figure, const SideCosts& side) {
    return side ? figure.exact(*side) : 0;
}

bool isCost(const Figure& figure) {
    return figure.key == "self" || figure.key == "total";
}

} // namespace

Cost changeIn(const Figure& figure, const SideCosts& before, const SideCosts& after) {
    return changeOf(amountIn(figure, before), amountIn(figure, after));
}

Verdict ChangeColumns::verdictOn(std::size_t row, const Figure& figure) const {
    if (isCost(figure))
        return judge(row, figure.key == "self" ? Part::Self : Part::Total);
    return {amountIn(figure, before(row)), amountIn(figure, after(row))};
}

void ChangeColumns::add(Table& table, const Figure& figure, unsigned outlets) const {
    const Metric metric = figure.unit == Figure::Number ? Metric() : comparison.after->metric();
    const std::string key(figure.key);
    const auto addSide = [&](const std::string& prefix, const std::string& heading, const Cells<SideCosts>& side) {
        const auto cost = [&figure, side](std::size_t row) {
            const SideCosts costs = side(row);
            return costs ? figure.exact(*costs) : kUnknown;
        };
        table.add(costColumn({prefix + key, heading + key, std::string(figure.meaning), outlets}, cost, metric));
    };
    addSide("old_", "Old ", before);
    addSide("new_", "New ", after);
    table.add(changeColumn(
        {key + "_change", std::string(figure.heading) + " change", "After less before. Sorts by size, up or down.",
         outlets},
        [&figure, *this](std::size_t row) { return changeIn(figure, before(row), after(row)); }, metric));
    const auto growth = [&figure, *this](std::size_t row) {
        return growthOf(amountIn(figure, before(row)), amountIn(figure, after(row)));
    };
    table.add({{.key = key + "_growth", .heading = "Change %", .outlets = 0},
               [&figure, *this](std::size_t row) {
                   return !before(row) ? "new" : !after(row) ? "gone" : verdictOn(row, figure).growthText();
               },
               {},
               growth});
    if (!isCost(figure) || !knowsNoise(comparison))
        return;
    const auto margin = [&figure, *this](std::size_t row) { return verdictOn(row, figure).margin; };
    Column noise =
        meanColumn({key + "_noise", "Noise", "The true change is within this of the measured one, 19 times in 20.",
                    outlets & InWindow},
                   margin, metric);
    noise.text = [&figure, *this, metric](std::size_t row) { return verdictOn(row, figure).marginText(metric); };
    table.add(std::move(noise));
}

} // namespace capview
