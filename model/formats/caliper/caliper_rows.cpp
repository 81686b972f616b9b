#include "model/formats/caliper/caliper_rows.h"

#include "model/io/scan.h"

#include <algorithm>

namespace capview::caliper {
namespace {

constexpr auto npos = std::string_view::npos;

/// Removes the words that are made of digits and `marks` alone.
std::vector<std::string_view> takeFigures(std::string_view& line, std::string_view marks) {
    std::vector<std::string_view> figures;
    for (std::string_view rest = line;; line = trimmed(rest)) {
        const std::string_view word = takeWord(rest);
        if (word.empty() || !std::ranges::all_of(word, [&](char c) { return isDigit(c) || marks.find(c) != npos; }))
            return figures;
        figures.push_back(word);
    }
}

bool hasFraction(std::string_view figure) {
    return contains(figure, ".");
}

double percentOf(std::string_view figure) {
    return std::clamp(parseDecimal(figure).value_or(Decimal()).toDouble(), 0.0, 100.0);
}

std::optional<Count> countOf(std::string_view figure) {
    const std::size_t start = std::min(figure.find_first_not_of("(~"), figure.size());
    return parseInteger(figure.substr(start, figure.find_first_of(")/+") - start));
}

bool isFileName(std::string_view word) {
    return contains(word, ".") && word.find_first_of(":)*>") == npos && !word.ends_with("...");
}

std::optional<Count> indexIn(std::string_view word) {
    return word.size() > 2 && word.starts_with('[') && word.ends_with(']')
               ? parseInteger(word.substr(1, word.size() - 2))
               : std::nullopt;
}

/// Without what follows the function itself: its cycle, or the lock that it waits for.
std::string withoutRemarks(std::string_view name) {
    if (name.ends_with('>'))
        name = name.substr(0, name.rfind(" <cycle"));
    if (name.ends_with(" }"))
        name = name.substr(0, name.rfind(" { "));
    return std::string(name);
}

} // namespace

std::optional<SummaryRow> parseSummaryRow(std::string_view line, bool hasCalls, bool hasFiles) {
    const std::vector<std::string_view> figures = takeFigures(line, ".-");
    const auto samples = std::ranges::find_if_not(figures, hasFraction);
    const auto count = samples == figures.end() ? std::nullopt : parseInteger(*samples);
    if (!count || *count < 0 || line.empty())
        return std::nullopt;
    SummaryRow row{.samples = *count, .cumulativePercent = samples - figures.begin() == 2 ? percentOf(figures[1]) : 0};
    if (const auto calls = std::find_if_not(samples + 1, figures.end(), hasFraction);
        hasCalls && calls != figures.end())
        row.calls = parseInteger(*calls).value_or(kUnknown);
    std::string_view name = line;
    if (const std::string_view last = takeLastWord(name); hasFiles && !name.empty() && isFileName(last)) {
        row.file = last;
        line = trimmed(name);
    }
    row.name = withoutRemarks(line);
    return row;
}

std::string metricIn(std::span<const std::string> heading) {
    std::string name;
    for (std::string_view line : heading) {
        // The count's column comes after that of the running percentage: "Cumulat", "% of", "Total".
        std::string_view cell;
        for (std::string_view before, word; !(word = takeWord(line)).empty(); before = word) {
            if (word == "IP")
                return "IP samples";
            if (before == "Cumulat" || before == "of" || before == "Total")
                cell = word == "Cumulat" ? "" : word;
        }
        name.append(name.empty() || cell.empty() ? "" : " ").append(cell);
    }
    return name;
}

std::optional<Detail> parseDetailTitle(std::string_view line) {
    const std::vector<std::string_view> figures = takeFigures(line, ".");
    const std::size_t address = line.rfind(", 0x");
    if (!line.starts_with('[') || !line.ends_with(']') || address == npos)
        return std::nullopt;
    const std::string_view rest = line.substr(address + 2, line.size() - address - 3);
    const std::size_t comma = rest.find(',');
    return Detail{.name = std::string(line.substr(1, address - 1)),
                  .address = std::string(rest.substr(0, comma)),
                  .file = std::string(comma == npos ? "" : trimmed(rest.substr(comma + 1))),
                  .percent = figures.empty() ? 0 : percentOf(figures.front())};
}

void readDetailLine(std::string_view line, Detail& detail, std::string& file) {
    if (line.starts_with('[') && line.ends_with(']')) {
        line = line.substr(1, line.size() - 2);
        skipPrefix(line, "File not found: ");
        file = line;
        return;
    }
    // The line's number comes last, and a count of nothing is left blank. Instructions repeat their statement's count.
    const std::vector<std::string_view> figures = takeFigures(line, ".()~");
    if (figures.empty())
        return;
    const std::optional<Count> samples = countOf(figures.front()), number = countOf(figures.back());
    if (line == "Function Totals") {
        detail.samples = samples.value_or(0);
        detail.firstLine = figures.size() > 1 && number ? std::to_string(*number) : "";
    } else if (number && (line.starts_with('>') || line.starts_with("*>"))) {
        addTo(detail.lines[{file, *number}], figures.size() > 1 ? samples.value_or(0) : 0);
    }
}

CallRow parseCallRow(std::string_view line) {
    CallRow row;
    std::string_view rest = line;
    row.index = indexIn(takeWord(rest));
    row.isOwn = row.index.has_value();
    if (row.isOwn)
        line = trimmed(rest);
    for (const std::string_view figure : takeFigures(line, "./+-")) {
        if (hasFraction(figure))
            row.percents.push_back(percentOf(figure));
        else if (!row.percents.empty() && !std::exchange(row.hasCalls, true))
            row.calls = figure.starts_with('-') ? kUnknown : countOf(figure).value_or(kUnknown);
        else if (row.percents.empty())
            row.calls = countOf(figure).value_or(kUnknown);
    }
    std::string_view name = line;
    if (const auto index = indexIn(takeLastWord(name))) {
        row.index = index;
        line = trimmed(name);
    }
    row.name = withoutRemarks(line);
    return row;
}

} // namespace capview::caliper
