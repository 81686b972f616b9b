#include "model/formats/cap/cap_spelling.h"

#include "model/base/error.h"
#include "model/io/line_reader.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace capview::cap {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0", kNarrowNoBreakSpace = "\u202f";

/// Whether a row can be read, and its time per call fits its total.
bool makesSense(RowParser& parser, std::string_view line, Row& row) try {
    if (const RowParser::Result result = parser.parse(line, row); !result.isRow || result.damage)
        return false;
    const std::optional<Cost> perCall = parser.parseTime(parser.perCall());
    if (!perCall || *perCall == kUnknown || row.figures.total == kUnknown || row.figures.calls == 0)
        return perCall.has_value();
    const double mean = static_cast<double>(row.figures.total) / static_cast<double>(row.figures.calls);
    return std::abs(mean - static_cast<double>(*perCall)) <= mean / 100 + 1000;
} catch (const Error&) {
    // The unit is not known yet, so a figure that is too large as a time may still be a sound count.
    return false;
}

/// Whether a space stands as in `12 345`.
bool splitsThousands(std::string_view before, std::string_view after) {
    constexpr std::size_t kLongestNumber = 20;
    before.remove_prefix(before.size() - std::min(before.size(), kLongestNumber));
    const std::size_t start = before.find_last_not_of("0123456789") + 1;
    return start > 0 && start < before.size() && contains("\t;,|\" ", before.substr(start - 1, 1)) &&
           std::min(after.find_first_not_of("0123456789"), after.size()) == 3;
}

void appendWithBlanks(std::string& text, std::string_view line) {
    // Where only spaces keep the fields apart, each of them may.
    constexpr int kSeparatorsInARow = 9;
    const bool hasCells =
        std::ranges::count_if(line, [](char c) { return contains("\t;,|", {&c, 1}); }) >= kSeparatorsInARow;
    while (!line.empty()) {
        if (!skipPrefix(line, kNoBreakSpace) && !skipPrefix(line, kNarrowNoBreakSpace)) {
            text += line.front();
            line.remove_prefix(1);
        } else if (!hasCells || !splitsThousands(text, line)) {
            text += ' ';
        }
    }
}

} // namespace

std::string withPlainSpaces(std::string text) {
    if (!contains(text, kNoBreakSpace) && !contains(text, kNarrowNoBreakSpace))
        return text;
    const std::string given = std::exchange(text, {});
    LineReader lines(given);
    for (std::string_view line; lines.next(line);) {
        appendWithBlanks(text, line);
        if (!lines.isUnterminated())
            text += '\n';
    }
    return text;
}

bool hasUsualColumns(std::string_view heading) {
    std::string letters(heading);
    std::erase_if(letters, [](unsigned char c) { return !std::isalpha(c); });
    return letters.starts_with("DepthRoutineCalls") && (letters.ends_with("MaxTime") || letters.ends_with("Max"));
}

Dialect dialectOf(std::string_view head) {
    RowParser withPoint, withComma;
    withComma.dialect.point = ',';
    std::uint64_t forPoint = 0, forComma = 0, firstUnclear = 0;
    std::string unclearValue;
    const std::string plain = withPlainSpaces(std::string(head));
    LineReader lines(plain);
    constexpr std::uint64_t kConvincing = 100;
    bool isInBlocks = false;
    for (std::string_view line; (forPoint < kConvincing || forComma > 0) && lines.next(line);) {
        if (withPoint.dialect.adoptHeading(line))
            isInBlocks = !withComma.dialect.adoptHeading(line);
        isInBlocks = isInBlocks || line.starts_with('[') || line.starts_with("\"[");
        if (isInBlocks)
            continue;
        Row pointRow, commaRow;
        const bool pointFits = makesSense(withPoint, line, pointRow);
        const bool commaFits = makesSense(withComma, line, commaRow);
        forPoint += pointFits && !commaFits;
        forComma += commaFits && !pointFits;
        if (commaFits && !firstUnclear && (!pointFits || contains(withComma.perCall(), ","))) {
            firstUnclear = lines.number();
            unclearValue = withComma.perCall();
        }
    }
    // A few damaged rows may happen to fit the other spelling; many mean that a spreadsheet misread the file.
    const auto [fewer, more] = std::minmax(forPoint, forComma);
    if (firstUnclear && (fewer == more || (fewer > 1 && fewer * 10 > more)))
        throw Error("line " + std::to_string(firstUnclear) +
                    ": cannot tell decimal marks from thousands separators in " + unclearValue +
                    ". Save the file with a decimal point and no thousands separators");
    return {.separator = withPoint.dialect.separator, .point = forComma > forPoint ? ',' : '.'};
}

} // namespace capview::cap
