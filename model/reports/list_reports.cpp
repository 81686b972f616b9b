// The reports that have a row for each function or module.

#include "model/analysis/function_columns.h"
#include "model/reports/parts.h"

namespace capview {

using namespace reports;

Report functionsReport(const Slice& slice, const RowChoice& choice) {
    using enum FunctionColumn;
    constexpr FunctionColumn kSortColumns[] = {Self, Total, Calls, SelfPerCall, Name};
    const SortKey sort = choice.sort.value_or(SortKey::Self);
    const auto rows =
        std::make_shared<std::vector<std::uint32_t>>(sortedRows(slice, kSortColumns[static_cast<int>(sort)]));
    const std::vector<FunctionCost>& all = slice.functions();
    if (choice.function != kNoFunction)
        std::erase_if(*rows, [&](std::uint32_t row) { return all[row].function != choice.function; });

    Report report = headed(slice, slice.isListEstimated());
    Table& table = report.table;
    table.key = "functions";
    table.footer = keepChosen(*rows, slice, choice, "function", [&](std::uint32_t row) { return figuresOf(all[row]); });
    table.rows = rows->size();

    const auto cost = [&all, rows](std::size_t row) -> const FunctionCost& { return all[(*rows)[row]]; };
    const std::vector<FunctionColumn> filled = columnsOf(slice);
    for (const FunctionColumn column : {Self, SelfShare, Total, TotalShare, Calls, SelfPerCall})
        if (std::ranges::count(filled, column))
            table.columns.push_back({std::string(headingOf(column)),
                                     [=, &slice](std::size_t row) { return cellText(slice, cost(row), column); }});
    table.nameHeading = headingOf(Name);
    table.name = [=, &slice](std::size_t row, std::size_t room) {
        return fitted(slice.names().name(cost(row).function), room);
    };
    const FiguresOf figures = [cost](std::size_t row) { return figuresOf(cost(row)); };
    addNameFields(table, slice, figures);
    addCostFields(table, slice, figures);
    addLengthFields(table, slice, figures);
    return report;
}

} // namespace capview
