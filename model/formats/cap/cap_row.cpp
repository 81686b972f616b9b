#include "model/formats/cap/cap_row.h"

#include "model/io/scan.h"

#include <algorithm>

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

/// Takes the last field if it is digits with or without a decimal mark, as nearly all are, in one pass over it.
[[gnu::always_inline]] inline std::optional<Decimal> RowParser::takePlainNumber(std::string_view& line) const {
    constexpr std::ptrdiff_t kMostDigits = 18;
    const char *const first = line.data(), *end = first + line.size();
    while (end > first && separates(end[-1]))
        --end;
    const char* at = end;
    std::uint64_t digits = 0, weight = 1;
    const auto takeDigits = [&] {
        for (; at > first && isDigit(at[-1]); weight *= 10)
            digits += weight * static_cast<unsigned char>(*--at - '0');
    };
    takeDigits();
    if (at == end || at == first)
        return std::nullopt;
    int exponent = 0;
    if (at[-1] == dialect.point && at[-1] != dialect.separator) {
        exponent = static_cast<int>(at-- - end);
        takeDigits();
    }
    if (at == first || !separates(at[-1]) || end - at > kMostDigits)
        return std::nullopt;
    line = {first, at};
    return Decimal{static_cast<Cost>(digits), exponent};
}

[[gnu::always_inline]] inline std::optional<Cost> RowParser::takeTime(std::string_view& line) const {
    if (const std::optional<Decimal> number = takePlainNumber(line))
        return number->scaled(dialect.nanosecondExponent);
    return parseTime(takeLastField(line));
}

void RowParser::parseRoutine(std::string_view routine, Row& row) {
    while (!routine.empty() && separates(routine.front()))
        routine.remove_prefix(1);
    while (!routine.empty() && separates(routine.back()))
        routine.remove_suffix(1);
    if (routine.starts_with('"'))
        routine = unquoted(routine, unquoted_.emplace_back());
    row.figures.incomplete = skipPrefix(routine, "*");
    row.moduleMayBeCut = row.figures.incomplete && !routine.empty() && !isBlank(routine.front());
    const std::size_t colon = routine.find(':');
    row.module = colon == npos ? kUnknownName : trimmed(routine.substr(0, colon));
    row.name = trimmedLeft(routine.substr(colon + 1));
}

const char* RowParser::parse(std::string_view rest, Row& row) {
    // A routine's name can hold any separator, so the figures are taken from the right.
    const std::optional<Cost> longest = takeTime(rest);
    const std::optional<Cost> shortest = takeTime(rest);
    const std::optional<Cost> first = takeTime(rest);
    takeLastField(rest);
    const std::optional<Cost> self = takeTime(rest);
    row.perCall = takeLastField(rest);
    const std::optional<Cost> total = takeTime(rest);
    std::optional<Decimal> calls = takePlainNumber(rest);
    if (!calls)
        calls = parseGroupedDecimal(takeLastField(rest), dialect.point);
    parseRoutine(rest, row);
    if (row.name.empty() && (row.module == kUnknownName || row.module.empty()))
        return "the row has too few fields";
    if (row.name.empty())
        row.name = kUnknownName;

    if (!calls || calls->digits < 0)
        return "the row has too few fields, or its calls are not a number";
    if (!total || !self || !first || !shortest || !longest)
        return "a time in the row is not a number";
    row.figures.calls = calls->scaled(0);
    row.figures.total = *total;
    row.figures.self = *self;
    row.figures.lengths = includingFirstCall(*first, *shortest, *longest, row.figures.calls);
    row.key = FunctionTable::keyOf(row.module, row.name);
    return nullptr;
}

} // namespace capview::cap
