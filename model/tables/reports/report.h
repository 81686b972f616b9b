#pragma once

#include "model/io/output.h"
#include "model/tables/table.h"

namespace capview {

/// A table with what a reader needs to know about it.
struct Report {
    std::vector<std::string> heading; ///< For people.
    Members facts;                    ///< The same for programs.
    std::vector<std::string> notices; ///< Of the input.
    std::vector<std::string> caveats; ///< How far the rows can be trusted. They are in the heading too.
    Table table;

    /// The columns of the text. The last takes the room that is left.
    std::vector<Column> printed;
    /// The last column's cell in so many characters; null if it is never shortened.
    std::function<std::string(std::size_t row, std::size_t room)> fitted;
    /// The last column holds sentences, which are wrapped, and the text has no line of headings.
    bool isProse = false;
    std::string footer;

    void addCaveat(std::string_view caveat);
    /// The facts, with the notices and the caveats as `notices`.
    Members factsAndNotices() const;
};

enum class ReportFormat { Text, Json, Csv };
constexpr std::size_t kAnyWidth = 1 << 30;

void writeReport(Output& out, const Report& report, ReportFormat format, std::size_t width = kAnyWidth);

} // namespace capview
