#include "model/tables/table.h"

#include "model/text/units.h"

#include <algorithm>
#include <cmath>

namespace capview {

Column textColumn(ColumnLabel label, const Cells<std::string_view>& name) {
    return {std::move(label),
            [name](std::size_t row) { return std::string(name(row)); },
            [name](std::size_t row) { return Value::of(name(row)); },
            {},
            name};
}

Column costColumn(ColumnLabel label, const Cells<Cost>& cost, const Metric& metric) {
    return {std::move(label), [cost, metric](std::size_t row) { return formatCost(cost(row), metric); },
            [cost, decimals = metric.decimals](std::size_t row) { return Value::of(cost(row), decimals); },
            [cost](std::size_t row) { return known(cost(row)); }};
}

Column changeColumn(ColumnLabel label, const Cells<Cost>& change, const Metric& metric) {
    Column column = costColumn(std::move(label), change, metric);
    column.text = [change, metric](std::size_t row) { return formatChange(change(row), metric); };
    column.figure = [change](std::size_t row) {
        const Cost value = change(row);
        return known(value == kUnknown ? value : std::abs(value));
    };
    return column;
}

Column meanColumn(ColumnLabel label, const Cells<std::optional<double>>& mean, const Metric& metric) {
    return {std::move(label), [mean, metric](std::size_t row) { return formatMean(mean(row), metric); },
            [mean, decimals = metric.decimals](std::size_t row) {
                const std::optional<double> value = mean(row);
                return Value::of(value ? roundedCost(*value) : kUnknown, decimals);
            },
            mean};
}

Column shareColumn(ColumnLabel label, const Cells<std::optional<double>>& part, Cost whole) {
    const auto share = [part, whole](std::size_t row) {
        const std::optional<double> value = part(row);
        return value ? shareOf(*value, whole) : Share();
    };
    return {std::move(label), [share](std::size_t row) { return formatShare(share(row)); },
            [share](std::size_t row) { return Value::of(share(row)); }, part};
}

Column valueColumn(std::string key, const Cells<Value>& value, unsigned outlets) {
    return {{.key = std::move(key), .outlets = outlets}, {}, value};
}

int Table::indexOf(std::string_view columnKey) const {
    const auto found = std::ranges::find(columns, columnKey, &Column::key);
    return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

void Table::reword(std::string_view columnKey, std::string heading, std::string meaning) {
    if (const int index = indexOf(columnKey); index >= 0) {
        columns[index].heading = std::move(heading);
        if (!meaning.empty())
            columns[index].meaning = std::move(meaning);
    }
}

std::vector<Column> Table::pick(const std::vector<std::string>& keys) const {
    std::vector<Column> picked;
    for (const std::string& wanted : keys)
        if (const int index = indexOf(wanted); index >= 0 && columns[index].text)
            picked.push_back(columns[index]);
    return picked;
}

std::vector<Column> Table::columnsIn(Outlet outlet) const {
    std::vector<Column> chosen;
    std::ranges::copy_if(columns, std::back_inserter(chosen),
                         [&](const Column& column) { return column.outlets & outlet; });
    return chosen;
}

} // namespace capview
