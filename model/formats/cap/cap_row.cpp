#include "model/formats/cap/cap_row.h"

#include "model/io/digits.h"
#include "model/io/scan.h"

#include <algorithm>

namespace capview::cap {
namespace {

constexpr auto npos = std::string_view::npos;
/// In place of an empty `optional`, which GCC would pass through memory at every field.
constexpr Cost kNoTime = -1;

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

[[gnu::always_inline]] inline std::optional<std::uint64_t> RowParser::takeDepth(std::string_view& line) const {
    line = trimmedLeft(line);
    const bool quoted = skipPrefix(line, "\"");
    line = trimmedLeft(line);
    std::uint64_t depth = 0;
    const bool hasDigits = takeDigitsInto(depth, line, std::numeric_limits<std::uint64_t>::digits10) > 0;
    if (quoted)
        skipPrefix(line = trimmedLeft(line), "\"");
    if (!hasDigits || depth > std::numeric_limits<std::uint32_t>::max() ||
        (!line.empty() && !separates(line.front()) && line.front() != '*'))
        return std::nullopt;
    return depth;
}

[[gnu::noinline]] RowParser::Field RowParser::lastField(std::string_view line) const {
    std::size_t end = line.size();
    while (end > 0 && separates(line[end - 1]))
        --end;
    if (end > 1 && line[end - 1] == '"') [[unlikely]] {
        const std::size_t open = std::min(line.rfind('"', end - 2), end - 2);
        return {trimmed(line.substr(open + 1, end - open - 2)), open};
    }
    std::size_t start = end;
    while (start > 0 && !separates(line[start - 1]))
        --start;
    return {line.substr(start, end - start), start};
}

[[gnu::noinline]] std::optional<Cost> RowParser::parseTime(std::string_view text) const {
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

/// Takes the last field and the separator before it, if it is as the profiler writes nearly all: digits with three
/// decimals or none. Fields differ in length, so a loop over their bytes would mostly end in a wrong guess by the
/// processor.
[[gnu::always_inline]] inline std::optional<Decimal> RowParser::takePlainNumber(std::string_view& line) const {
    constexpr std::size_t kFraction = std::string_view(".000").size();
    const char* at = line.data() + line.size();
    if (line.size() <= kFraction + Digits::kMost || !isDigit(at[-1]))
        return std::nullopt;
    const bool hasFraction =
        *(at - kFraction) == dialect.point && isDigit(at[-2]) && isDigit(at[-3]) && dialect.point != dialect.separator;
    Cost fraction = 0, weight = 1;
    if (hasFraction) {
        fraction = 100 * (at[-3] - '0') + 10 * (at[-2] - '0') + (at[-1] - '0');
        weight = 1000;
        at -= kFraction;
    }
    const Digits whole = Digits::before(at);
    at -= whole.count + 1;
    if (whole.count == Digits::kMost || !separates(*at))
        return std::nullopt;
    line.remove_suffix(line.data() + line.size() - at);
    return Decimal{weight * whole.value + fraction, hasFraction ? -3 : 0};
}

[[gnu::always_inline]] inline std::string_view RowParser::takeAnyField(std::string_view& line) const {
    const Field field = lastField({line.data(), line.size()});
    line = line.substr(0, field.start - (field.start > 0 && separates(line[field.start - 1])));
    return field.text;
}

[[gnu::always_inline]] inline std::string_view RowParser::takeLastField(std::string_view& line) const {
    const char* const end = line.data() + line.size();
    if (takePlainNumber(line))
        return {line.data() + line.size() + 1, end};
    return takeAnyField(line);
}

[[gnu::always_inline]] inline Cost RowParser::takeTime(std::string_view& line) const {
    if (const std::optional<Decimal> number = takePlainNumber(line))
        return number->scaled(dialect.nanosecondExponent);
    const std::string_view field = takeAnyField(line);
    return field == "n/a" ? kUnknown : parseTime(field).value_or(kNoTime);
}

[[gnu::always_inline]] inline void RowParser::parseRoutine(std::string_view routine, Row& row) {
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

[[gnu::always_inline]] inline const char* RowParser::parseFields(std::string_view rest, Row& row) {
    // A routine's name can hold any separator, so the figures are taken from the right.
    const Cost longest = takeTime(rest);
    const Cost shortest = takeTime(rest);
    const Cost first = takeTime(rest);
    takeLastField(rest);
    const Cost self = takeTime(rest);
    perCall_ = takeLastField(rest);
    const Cost total = takeTime(rest);
    std::optional<Decimal> calls = takePlainNumber(rest);
    if (!calls)
        calls = parseGroupedDecimal(takeAnyField(rest), dialect.point);
    parseRoutine(rest, row);
    if (row.name.empty() && (row.module == kUnknownName || row.module.empty()))
        return "the row has too few fields";
    if (row.name.empty())
        row.name = kUnknownName;

    if (!calls || calls->digits < 0)
        return "the row has too few fields, or its calls are not a number";
    if (total == kNoTime || self == kNoTime || first == kNoTime || shortest == kNoTime || longest == kNoTime)
        return "a time in the row is not a number";
    row.figures.calls = calls->scaled(0);
    row.figures.total = total;
    row.figures.self = self;
    row.figures.lengths = includingFirstCall(first, shortest, longest, row.figures.calls);
    row.key = FunctionTable::keyOf(row.module, row.name);
    return nullptr;
}

[[gnu::flatten]] RowParser::Result RowParser::parse(std::string_view line, Row& row) {
    const std::optional<std::uint64_t> depth = takeDepth(line);
    row.figures.depth = static_cast<std::uint32_t>(depth.value_or(0));
    return {depth.has_value(), depth ? parseFields(line, row) : nullptr};
}

} // namespace capview::cap
