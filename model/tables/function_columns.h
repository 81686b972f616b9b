#pragma once

#include "model/query/slice.h"

namespace capview {

/// The columns of the function list, which the window and the reports share.
enum class FunctionColumn {
    Name,
    Module,
    Calls,
    Self,
    SelfShare,
    SelfPerCall,
    SelfPerCallShare,
    Total,
    TotalShare,
    TotalPerCall,
    TotalPerCallShare,
    First,
    Shortest,
    Longest,
};

/// The columns that the slice's input can fill.
std::vector<FunctionColumn> columnsOf(const Slice& slice);

std::string_view headingOf(FunctionColumn column);
/// What the column means, in a sentence.
std::string_view meaningOf(FunctionColumn column);
inline bool isTextColumn(FunctionColumn column) {
    return column <= FunctionColumn::Module;
}

/// A cell of a text column, which lasts as long as the profile.
std::string_view cellName(const Slice& slice, const FunctionCost& row, FunctionColumn column);
/// Any cell, as people read it.
std::string cellText(const Slice& slice, const FunctionCost& row, FunctionColumn column);
/// The figure by which a number column sorts; none if it is unknown.
std::optional<double> cellValue(const FunctionCost& row, FunctionColumn column);

/// Indexes into `slice.functions()`, names from A and figures from the greatest, unknown last.
std::vector<std::uint32_t> sortedRows(const Slice& slice, FunctionColumn column);

} // namespace capview
