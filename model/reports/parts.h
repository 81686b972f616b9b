#pragma once

#include "model/reports/reports.h"

#include <cmath>

/// What the reports have in common.
namespace capview::reports {

/// The figures of a function, a node or a module.
struct Figures {
    FunctionId function = kNoFunction;
    Count calls = kUnknown;
    Cost self = kUnknown, total = kUnknown;
    CallLengths lengths;
};
using FiguresOf = std::function<Figures(std::size_t row)>;

Figures figuresOf(const FunctionCost& row);
Figures figuresOf(const Slice& slice, NodeId node);

/// `3 functions`, `1 function`.
std::string counted(std::size_t count, std::string_view noun);
/// A name shortened to fit.
std::string fitted(std::string_view name, std::size_t room);
bool hasModules(const Slice& slice);

/// A report without rows, that says what the slice is made of, and whether the rows to come are estimates.
Report headed(const Slice& slice, bool isEstimated);

/// `module`, `name` and `file`, and the module as a column.
void addNameFields(Table& table, const Slice& slice, const FiguresOf& figures);
/// `calls`, `self`, `total` and their shares.
void addCostFields(Table& table, const Slice& slice, const FiguresOf& figures);
void addLengthFields(Table& table, const Slice& slice, const FiguresOf& figures);
void addCostColumns(Table& table, const Slice& slice, const FiguresOf& figures, Cost Figures::* cost);
void addCallsColumn(Table& table, const Slice& slice, const FiguresOf& figures);

/// Whether `a` comes before `b`: names from A, figures from the greatest, unknown last.
bool comesBefore(const Figures& a, const Figures& b, SortKey key, const FunctionTable& names);

/// A footer for rows that are not listed; empty if there are none.
std::string leftOut(std::size_t count, std::string_view noun, Cost self, const Slice& slice);

/// Keeps those of the sorted rows that the choice asks for. Returns the footer.
template <typename Row, typename FiguresOfRow>
std::string keepChosen(std::vector<Row>& rows, const Slice& slice, const RowChoice& choice, std::string_view noun,
                       FiguresOfRow figuresOfRow) {
    std::size_t kept = 0;
    Cost listed = 0, unlisted = 0;
    for (const Row& row : rows) {
        const Figures figures = figuresOfRow(row);
        const Share share = slice.share(choice.sort == SortKey::Total ? figures.total : figures.self);
        const bool isWanted = kept < choice.top && std::abs(share.value_or(0)) >= choice.minPercent &&
                              !(choice.cumulative && slice.share(listed).value_or(0) >= *choice.cumulative);
        addTo(isWanted ? listed : unlisted, figures.self == kUnknown ? 0 : figures.self);
        if (isWanted)
            rows[kept++] = row;
    }
    const std::size_t dropped = rows.size() - kept;
    rows.resize(kept);
    return leftOut(dropped, noun, unlisted, slice);
}

} // namespace capview::reports
