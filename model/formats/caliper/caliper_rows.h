#pragma once

#include "model/formats/caliper/caliper_report.h"

/// The rows of Caliper's tables. No column's width is known, so all take lines with one blank between words.
namespace capview::caliper {

/// `percent cumulative samples [seconds calls ms] name [file]`, where all figures but the samples may be missing.
std::optional<SummaryRow> parseSummaryRow(std::string_view line, bool hasCalls, bool hasFiles);

/// The name of what a summary counts, from the stacked lines of its heading.
std::string metricIn(std::span<const std::string> heading);

/// `percent [name, address, file]`.
std::optional<Detail> parseDetailTitle(std::string_view line);
/// Takes in a line below that title. `file` is the one that the lines are from, which a line may change.
void readDetailLine(std::string_view line, Detail& detail, std::string& file);

/// A line of a call path or of the call graph: `[[index]] figures [calls] name [[index]]`.
struct CallRow {
    bool isOwn = false; ///< It starts with its index, and so is an entry's own row.
    std::vector<double> percents;
    bool hasCalls = false;
    Count calls = kUnknown;
    std::string name;
    std::optional<Count> index;
};
CallRow parseCallRow(std::string_view line);

} // namespace capview::caliper
