#include "model/formats/cap_row.h"

#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <algorithm>
#include <array>

namespace capview::cap {
namespace {

constexpr auto npos = std::string_view::npos;

/// A dump leaves the first call out of the shortest and the longest.
CallLengths includingFirstCall(Cost first, Cost shortest, Cost longest, Count calls) {
    if (calls <= 1)
        return {first, first, first};
    if (first == kUnknown)
        return {};
    return {first, std::min(first, shortest), longest == kUnknown ? kUnknown : std::max(first, longest)};
}

/// Whether a row can be read, and its time per call fits its total.
bool makesSense(RowParser& parser, std::string_view line, Row& row) {
    if (!parser.takeDepth(line) || parser.parse(line, row))
        return false;
    const std::optional<Cost> perCall = parser.parseTime(row.perCall);
    if (!perCall || *perCall == kUnknown || row.figures.total == kUnknown || row.figures.calls == 0)
        return perCall.has_value();
    const double mean = static_cast<double>(row.figures.total) / static_cast<double>(row.figures.calls);
    return std::abs(mean - static_cast<double>(*perCall)) <= mean / 100 + 1000;
}

} // namespace

bool Dialect::adoptHeading(std::string_view line) {
    line = trimmedLeft(line);
    skipPrefix(line, "\"");
    if (!skipPrefix(line, "Depth") || !contains(line, "Routine") || !contains(line, "Calls"))
        return false;
    const char next = line[line.find_first_not_of("\" ")];
    separator = contains(",;|", {&next, 1}) ? next : '\t';
    return true;
}

Dialect dialectOf(std::string_view head) {
    RowParser withPoint, withComma;
    withComma.dialect.point = ',';
    std::uint64_t forPoint = 0, forComma = 0, firstUnclear = 0;
    std::string unclearValue;
    LineReader lines(head);
    for (std::string_view line; lines.next(line);) {
        if (withPoint.dialect.adoptHeading(line))
            withComma.dialect.adoptHeading(line);
        Row pointRow, commaRow;
        const bool pointFits = makesSense(withPoint, line, pointRow);
        const bool commaFits = makesSense(withComma, line, commaRow);
        forPoint += pointFits && !commaFits;
        forComma += commaFits && !pointFits;
        if (commaFits && !firstUnclear && (!pointFits || contains(commaRow.perCall, ","))) {
            firstUnclear = lines.number();
            unclearValue = commaRow.perCall;
        }
    }
    // A few damaged rows may happen to fit the other spelling; many mean that a spreadsheet misread the file.
    const auto [fewer, more] = std::minmax(forPoint, forComma);
    if (firstUnclear && (fewer == more || (fewer > 1 && fewer * 10 > more)))
        throw Error("line " + std::to_string(firstUnclear) +
                    ": cannot tell decimal marks from thousands separators in " + unclearValue +
                    ". Save the file with a decimal point and no thousands separators");
    return {.point = forComma > forPoint ? ',' : '.'};
}

std::optional<std::uint64_t> RowParser::takeDepth(std::string_view& line) const {
    line = trimmedLeft(line);
    const bool quoted = skipPrefix(line, "\"");
    line = trimmedLeft(line);
    std::uint32_t depth = 0;
    const char* first = line.data();
    const auto [end, error] = std::from_chars(first, first + line.size(), depth);
    line.remove_prefix(end - first);
    if (quoted)
        skipPrefix(line = trimmedLeft(line), "\"");
    if (error != std::errc() || (!line.empty() && !separates(line.front()) && line.front() != '*'))
        return std::nullopt;
    return depth;
}

std::string_view RowParser::takeLastField(std::string_view& line) const {
    std::size_t end = line.size();
    while (end > 0 && separates(line[end - 1]))
        --end;
    if (end > 1 && line[end - 1] == '"') [[unlikely]] {
        const std::size_t open = std::min(line.rfind('"', end - 2), end - 2);
        const std::string_view field = trimmed(line.substr(open + 1, end - open - 2));
        line = line.substr(0, open);
        return field;
    }
    std::size_t start = end;
    while (start > 0 && !separates(line[start - 1]))
        --start;
    const std::string_view field = line.substr(start, end - start);
    line = line.substr(0, start);
    return field;
}

std::optional<Cost> RowParser::parseTime(std::string_view text) const {
    if (text.empty())
        return std::nullopt;
    Cost factor = 1;
    if (!isDigit(text.back())) {
        const char mark = text.back();
        const std::string_view number = trimmedRight(text.substr(0, text.size() - 1));
        if (text == "n/a" || text == "N/A" || text == "#N/A" ||
            ((mark == 'o' || mark == 'u') && (number.empty() || parseDecimal(number))))
            return kUnknown;
        if (mark != 'K')
            return std::nullopt;
        text = number;
        factor = 1024;
    }
    const std::optional<Decimal> number = parseGroupedDecimal(text, dialect.point);
    if (!number || number->digits < 0)
        return std::nullopt;
    return multiplied(number->scaled(dialect.nanosecondExponent), factor);
}

void RowParser::parseRoutine(std::string_view routine, Row& row) {
    while (!routine.empty() && separates(routine.front()))
        routine.remove_prefix(1);
    while (!routine.empty() && separates(routine.back()))
        routine.remove_suffix(1);
    if (routine.starts_with('"'))
        routine = unquoted(routine, scratch_);
    row.figures.incomplete = skipPrefix(routine, "*");
    row.moduleMayBeCut = row.figures.incomplete && !routine.empty() && !isBlank(routine.front());
    const std::size_t colon = routine.find(':');
    row.module = colon == npos ? kUnknownName : trimmed(routine.substr(0, colon));
    row.name = trimmedLeft(routine.substr(colon + 1));
}

const char* RowParser::parse(std::string_view rest, Row& row) {
    // A routine's name can hold any separator, so the figures are taken from the right.
    enum Field { Calls, Total, TotalPerCall, Self, SelfPerCall, First, Shortest, Longest, FieldCount };
    std::array<std::string_view, FieldCount> fields;
    for (std::size_t field = FieldCount; field-- > 0;)
        fields[field] = takeLastField(rest);
    parseRoutine(rest, row);
    if (row.name.empty() && (row.module == kUnknownName || row.module.empty()))
        return "the row has too few fields";
    if (row.name.empty())
        row.name = kUnknownName;

    const std::optional<Decimal> calls = parseGroupedDecimal(fields[Calls], dialect.point);
    if (!calls || calls->digits < 0)
        return "the row has too few fields, or its calls are not a number";
    const auto total = parseTime(fields[Total]), self = parseTime(fields[Self]), first = parseTime(fields[First]),
               shortest = parseTime(fields[Shortest]), longest = parseTime(fields[Longest]);
    if (!total || !self || !first || !shortest || !longest)
        return "a time in the row is not a number";
    row.figures.calls = calls->scaled(0);
    row.figures.total = *total;
    row.figures.self = *self;
    row.figures.lengths = includingFirstCall(*first, *shortest, *longest, row.figures.calls);
    row.perCall = fields[TotalPerCall];
    return nullptr;
}

} // namespace capview::cap
