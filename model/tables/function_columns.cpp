#include "model/tables/function_columns.h"

#include "model/analysis/modules.h"
#include "model/analysis/row_order.h"
#include "model/text/units.h"

#include <algorithm>

namespace capview {
namespace {

using enum FunctionColumn;

struct Wording {
    std::string_view heading, meaning;
};

constexpr Wording kWordings[] = {
    {"Function", "The function's readable name."},
    {"Module", "The program or library that holds the function."},
    {"Calls", "How often it was called, from anywhere."},
    {"Self", "The cost of the function alone, without its callees."},
    {"Self %", "The function alone, as a share of the program's cost."},
    {"Self/call", "The mean cost of one call, without callees."},
    {"Self/call %", "One call without callees, as a share of the program's cost."},
    {"Total", "The cost of the function and its callees. Recursion counts once."},
    {"Total %", "The function and its callees, as a share of the program's cost."},
    {"Total/call", "The mean length of one call, with callees."},
    {"Total/call %", "One call with callees, as a share of the program's cost."},
    {"First", "The length of the first call, with callees."},
    {"Shortest", "The length of the shortest call, with callees."},
    {"Longest", "The length of the longest call, with callees."},
};

std::optional<double> known(Cost cost) {
    return cost == kUnknown ? std::nullopt : std::optional<double>(cost);
}

} // namespace

std::vector<FunctionColumn> columnsOf(const Slice& slice) {
    const bool hasCalls = slice.hasCalls(), hasLengths = slice.hasCallLengths();
    const bool hasTotals = slice.profile().shape != Shape::Flat;
    std::vector<FunctionColumn> columns{Name};
    const auto addIf = [&](bool wanted, std::initializer_list<FunctionColumn> more) {
        if (wanted)
            columns.insert(columns.end(), more);
    };
    addIf(hasModules(slice.names()), {Module});
    addIf(hasCalls, {Calls});
    addIf(true, {Self, SelfShare});
    addIf(hasCalls, {SelfPerCall, SelfPerCallShare});
    addIf(hasTotals, {Total, TotalShare});
    addIf(hasTotals && hasCalls, {TotalPerCall, TotalPerCallShare});
    addIf(hasLengths, {First, Shortest, Longest});
    return columns;
}

std::string_view headingOf(FunctionColumn column) {
    return kWordings[static_cast<std::size_t>(column)].heading;
}

std::string_view meaningOf(FunctionColumn column) {
    return kWordings[static_cast<std::size_t>(column)].meaning;
}

std::optional<double> cellValue(const FunctionCost& row, FunctionColumn column) {
    switch (column) {
    case Calls:
        return known(row.calls);
    case Self:
    case SelfShare:
        return known(row.shownSelf());
    case SelfPerCall:
    case SelfPerCallShare:
        return row.selfPerCall();
    case Total:
    case TotalShare:
        return known(row.shownTotal());
    case TotalPerCall:
    case TotalPerCallShare:
        return row.totalPerCall();
    case First:
        return known(row.lengths.first);
    case Shortest:
        return known(row.lengths.shortest);
    case Longest:
        return known(row.lengths.longest);
    default:
        return std::nullopt;
    }
}

std::string_view cellName(const Slice& slice, const FunctionCost& row, FunctionColumn column) {
    return column == Name ? slice.names().name(row.function) : slice.names().module(row.function);
}

std::string cellText(const Slice& slice, const FunctionCost& row, FunctionColumn column) {
    const std::optional<double> value = cellValue(row, column);
    switch (column) {
    case Name:
    case Module:
        return std::string(cellName(slice, row, column));
    case Calls:
        return formatCount(row.calls);
    case Self:
        return formatCost(row.shownSelf(), slice.metric());
    case Total:
        return formatCost(row.shownTotal(), slice.metric());
    case SelfShare:
    case SelfPerCallShare:
    case TotalShare:
    case TotalPerCallShare:
        return formatShare(value ? shareOf(*value, slice.total()) : Share());
    default:
        return formatMean(value, slice.metric());
    }
}

std::vector<std::uint32_t> sortedRows(const Slice& slice, FunctionColumn column) {
    const std::vector<FunctionCost>& rows = slice.functions();
    if (!isTextColumn(column))
        return orderByValue(rows.size(), [&](std::size_t row) { return cellValue(rows[row], column); });
    slice.names().demangleAll();
    return orderByText(rows.size(), [&](std::size_t row) { return cellName(slice, rows[row], column); });
}

} // namespace capview
