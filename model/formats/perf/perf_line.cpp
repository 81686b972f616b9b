#include "model/formats/perf/perf_line.h"

#include "model/io/scan.h"

#include <algorithm>
#include <array>
#include <utility>

namespace capview::perf {
namespace {

constexpr auto npos = std::string_view::npos;
/// perf gives an address a blank and sixteen columns, which other numbers seldom fill.
constexpr std::size_t kAddressColumns = 17;
/// A thread's id has a blank and five columns.
constexpr std::size_t kThreadColumns = 6;

constexpr auto kHexDigits = [] {
    std::array<bool, 256> table{};
    for (const char digit : std::string_view("0123456789abcdef"))
        table[digit] = true;
    return table;
}();

bool isHexDigit(char c) {
    return kHexDigits[static_cast<unsigned char>(c)];
}

bool isNumber(std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, [](char c) { return isDigit(c); });
}

bool isAddress(std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, [](char c) { return isHexDigit(c); });
}

bool isId(std::string_view word) {
    const auto isOne = [](std::string_view id) { return id == "-1" || isNumber(id); };
    const std::size_t slash = word.find('/');
    return isOne(word.substr(0, slash)) && (slash == npos || isOne(word.substr(slash + 1)));
}

/// Each field ends in a blank, and `pid/tid` in as many as fill its columns, of which later versions have two more.
bool mayEndIn(std::string_view field, std::size_t blanks) {
    const std::size_t slash = field.find('/');
    if (slash == npos || !isId(field))
        return blanks == (field.empty() ? 0 : 1);
    const std::size_t columns = field.size() - slash - 1 + blanks;
    return blanks == 1 || columns == kThreadColumns || columns == kThreadColumns + 2;
}

bool isProcessor(std::string_view word) {
    return word.starts_with('[') && word.ends_with(']') && isId(word.substr(1, word.size() - 2));
}

bool isTime(std::string_view word) {
    const std::size_t point = word.ends_with(':') ? word.find('.') : npos;
    return point != npos && isNumber(word.substr(0, point)) &&
           isNumber(word.substr(point + 1, word.size() - point - 2));
}

/// Removes the last word if it passes the test.
template <typename Test>
std::string_view takeLastIf(std::string_view& text, Test test) {
    std::string_view rest = text;
    const std::string_view word = takeLastWord(rest);
    if (!test(word))
        return {};
    text = rest;
    return word;
}

/// A command can hold blanks and digits, so the fields after it are taken from the right.
void takeThread(std::string_view text, SampleHeader& header) {
    takeLastIf(text, [](std::string_view mode) { return mode == "K" || mode == "U"; });
    if (const std::string_view processor = takeLastIf(text, isProcessor); !processor.empty())
        header.processor = parseInteger<std::uint32_t>(processor.substr(1, processor.size() - 2));
    const std::string_view id = takeLastIf(text, isId);
    const std::size_t slash = id.find('/');
    header.process = slash == npos ? "" : id.substr(0, slash);
    header.thread = id.substr(slash + 1);
    header.command = trimmed(text);
}

/// Unknown if it does not fit.
std::int64_t nanosecondsOf(std::string_view word) {
    constexpr std::size_t kDigits = 9;
    constexpr std::int64_t kMostSeconds = 9'000'000'000;
    const std::size_t point = word.find('.');
    std::int64_t time = parseInteger(word.substr(0, point)).value_or(kMostSeconds);
    if (time >= kMostSeconds)
        return kUnknown;
    for (std::size_t at = point + 1; at <= point + kDigits; ++at)
        time = time * 10 + (at < word.size() - 1 ? word[at] - '0' : 0);
    return time;
}

SampleHeader timedHeader(std::string_view before, std::string_view time, std::string_view after) {
    SampleHeader header{.isTimed = true, .time = nanosecondsOf(time)};
    takeThread(before, header);
    std::string_view rest = after;
    std::string_view word = takeWord(rest);
    if (std::string_view further = rest; isNumber(word)) {
        // With no event between them, only what follows tells a period from an address.
        if (const std::string_view next = takeWord(further); next.empty() || next.ends_with(':') || isAddress(next)) {
            header.period = parseInteger(word);
            after = std::exchange(rest, further);
            word = next;
        }
    }
    if (word.ends_with(':')) {
        header.event = word.substr(0, word.size() - 1);
        after = rest;
    }
    header.rest = trimmed(after);
    return header;
}

SampleHeader untimedHeader(std::string_view before, std::string_view event, std::string_view after) {
    constexpr std::size_t kPeriodColumns = 10;
    SampleHeader header{.event = event, .rest = trimmed(after)};
    std::string_view rest = before;
    if (const std::string_view number = takeLastIf(rest, isNumber); !number.empty()) {
        const std::size_t blank = trimmedRight(rest).empty() ? 0 : 1;
        const bool isWide = trimmedRight(before).size() - trimmedRight(rest).size() >= kPeriodColumns + blank;
        std::string_view further = rest;
        const std::string_view previous = takeLastWord(further);
        if (isWide || isProcessor(previous) || (isId(previous) && contains(previous, "/"))) {
            header.period = parseInteger(number);
            before = rest;
        }
    }
    takeThread(before, header);
    return header;
}

/// A header with a time, or else the first reading without one that passes the test.
template <typename Test>
std::optional<SampleHeader> findHeader(std::string_view line, Test isPlausible) {
    constexpr int kMostWords = 16;
    std::optional<SampleHeader> untimed;
    const auto consider = [&](const SampleHeader& header) {
        if (isPlausible(header))
            untimed = header;
    };
    std::string_view rest = line;
    for (int count = 0; count < kMostWords && !rest.empty(); ++count) {
        const std::string_view before = line.substr(0, line.size() - rest.size());
        const std::string_view word = takeWord(rest);
        if (isTime(word))
            return timedHeader(before, word, rest);
        if (!untimed && word.size() > 1 && word.ends_with(':'))
            consider(untimedHeader(before, word.substr(0, word.size() - 1), rest));
    }
    if (!untimed)
        consider(untimedHeader(line, {}, {}));
    return untimed;
}

/// Where the bracket opens that ends the text; a path can hold brackets too, as in `(/tmp/a (deleted))`.
std::size_t openingBracket(std::string_view text) {
    const std::size_t last = findLast(text, '(');
    if (last == npos || text.find(')', last) == text.size() - 1)
        return last;
    int depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        depth += (text[at] == ')') - (text[at] == '(');
        if (depth == 0)
            return at;
    }
    return npos;
}

std::string_view withoutOffset(std::string_view symbol) {
    std::size_t end = symbol.size();
    while (end > 0 && isHexDigit(symbol[end - 1]))
        --end;
    return end < symbol.size() && symbol.substr(0, end).ends_with("+0x") ? symbol.substr(0, end - 3) : symbol;
}

} // namespace

Line::Line(std::string_view text, bool inSample) {
    if (text.starts_with('\t'))
        frame = parseFrame(text);
    if (frame)
        return;
    if (!inSample || contains(text, ": ") || text.ends_with(':') || contains(text, ":\t"))
        header = parseHeader(text);
    if (header && (header->isCertain() || !inSample))
        return;
    header.reset();
    frame = parseFrame(text);
}

bool isComment(std::string_view line) {
    return line.starts_with('#') && (line.size() == 1 || isBlank(line[1]));
}

bool isAside(std::string_view line) {
    return (line.size() > 1 && line[0] == '|' && isDigit(line[1])) || line.starts_with("PERF_RECORD_");
}

bool isSourcePlace(std::string_view line) {
    return line.find_first_not_of(' ') == 2 && findAlignedFrame(line) == npos;
}

std::optional<SampleHeader> parseHeader(std::string_view line) {
    return findHeader(line,
                      [](const SampleHeader& header) { return !header.thread.empty() && !header.command.empty(); });
}

std::size_t findAlignedFrame(std::string_view line) {
    std::string_view previous;
    for (std::string_view rest = line; !rest.empty();) {
        const std::size_t start = line.size() - rest.size();
        const std::string_view word = takeWord(rest);
        const std::size_t columns = line.size() - rest.size() - start;
        if (columns >= kAddressColumns && mayEndIn(previous, columns - kAddressColumns) && isAddress(word))
            return start;
        previous = word;
    }
    return npos;
}

SampleHeader parseAlignedHeader(std::string_view line) {
    const std::size_t frame = findAlignedFrame(line);
    SampleHeader header =
        findHeader(line.substr(0, frame), [](const SampleHeader&) { return true; }).value_or(SampleHeader());
    header.rest = frame == npos ? "" : line.substr(frame);
    // A number that is closer than that belongs to the command, as in `pool 2`.
    if (!header.command.empty() && !header.thread.empty() && header.process.empty() &&
        std::cmp_less(header.thread.end() - header.command.end(), kThreadColumns))
        header.command = {header.command.begin(), std::exchange(header.thread, {}).end()};
    return header;
}

std::optional<Frame> parseFrame(std::string_view line) {
    line = trimmed(line);
    std::size_t digits = 0;
    while (digits < line.size() && isHexDigit(line[digits]))
        ++digits;
    // Filled where it lies, since copying a frame that was just written stalls the processor.
    std::optional<Frame> frame;
    if (digits == 0 || digits > 16 || (digits < line.size() && !isBlank(line[digits])))
        return frame;
    frame.emplace().address = line.substr(0, digits);
    line.remove_prefix(digits);
    if (const std::size_t open = line.ends_with(')') ? openingBracket(line) : npos;
        open != npos && isBlank(line[open - 1])) {
        frame->path = withoutOffset(line.substr(open + 1, line.size() - open - 2));
        line = line.substr(0, open);
    }
    frame->symbol = withoutOffset(trimmed(line));
    return frame;
}

std::optional<Frame> frameInHeader(std::string_view rest) {
    std::optional<Frame> first = parseFrame(rest);
    for (std::string_view tail = rest; !tail.empty();) {
        const std::string_view before = tail;
        if (isAddress(takeWord(tail)) && before.size() - tail.size() >= kAddressColumns && !tail.empty() &&
            before.size() < rest.size() && rest.ends_with(')'))
            first = parseFrame(before);
    }
    return first;
}

} // namespace capview::perf
