#include "model/formats/folded/folded_survey.h"

#include "model/formats/folded/folded_line.h"
#include "model/io/line_reader.h"
#include "model/io/scan.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace capview::folded {
namespace {

constexpr auto npos = std::string_view::npos;

/// A line that ends in two numbers. The first is a count, or the end of a name such as `worker 2`.
struct TwoNumbers {
    std::uint64_t line;
    std::string stack, first;
};

struct Survey {
    std::size_t lines = 0, withCount = 0, withCaller = 0, withZero = 0, records = 0, phrases = 0;
    bool endsInLongStack = false, describesMetrics = false, startsWithoutCount = false;
    std::set<std::ptrdiff_t> separatorCounts;
    std::vector<TwoNumbers> withTwoNumbers;

    /// Takes in a line that is no comment. `endsInSemicolon` is about the line as it was written.
    void add(std::string_view line, std::uint64_t number, bool endsInSemicolon) {
        ++lines;
        separatorCounts.insert(std::ranges::count(line, ';'));
        const std::optional<Decimal> count = parseDecimal(takeLastWord(line));
        startsWithoutCount |= lines == 1 && !count;
        const bool isPadded = line.ends_with("  ");
        line = trimmed(line);
        if (!count || line.empty())
            return;
        const bool hasCaller = endOfFrame(line, 0) < line.size();
        ++withCount;
        withCaller += hasCaller;
        withZero += count->digits == 0;
        const bool isPhrase = !hasCaller && looksLikePhrase(line);
        const bool isSentence = isPhrase && std::ranges::count(line, ' ') > 3;
        if (isSentence || (!hasCaller && (endsInSemicolon || isPadded)) || looksLikeRecord(line))
            ++records;
        else
            phrases += isPhrase;
        if (const std::string_view first = takeLastWord(line); parseDecimal(first) && !trimmed(line).empty())
            withTwoNumbers.push_back({number, std::string(trimmed(line)), std::string(first)});
    }
};

Survey survey(std::string_view head) {
    constexpr std::size_t kEnoughLines = 2000;
    constexpr std::size_t kLongLine = 32 << 10;
    Survey found;
    std::string scratch;
    LineReader lines(head);
    for (std::string_view line; found.lines < kEnoughLines && lines.next(line);) {
        const bool endsInSemicolon = line.ends_with(';');
        line = unquoted(line, scratch);
        found.describesMetrics |= line.starts_with("# HELP ") || line.starts_with("# TYPE ");
        if (!holdsStack(line))
            continue;
        if (lines.isUnterminated() && head.size() > kLongLine) {
            found.endsInLongStack = line.size() > kLongLine && contains(line, ";") && !contains(line, "\":");
            if (found.withCount > 0 || !parseDecimal(line.substr(line.rfind(' ') + 1)))
                break;
        }
        found.add(line, lines.number(), endsInSemicolon);
    }
    return found;
}

/// How many more of the lines show their first number to be a count than show it to be part of a name.
/// A function that ends one line is mostly a caller in another, where no count follows it.
int leadOfCounts(std::span<const TwoNumbers> lines) {
    std::set<std::string_view> callers;
    for (const TwoNumbers& line : lines)
        for (std::size_t start = 0, end = 0; (end = line.stack.find(';', start)) != npos; start = end + 1)
            callers.insert(trimmed(std::string_view(line.stack).substr(start, end - start)));
    int lead = 0;
    for (const TwoNumbers& line : lines) {
        const std::string name(innermostOf(line.stack));
        lead += callers.contains(name + " " + line.first) ? -1 : name.empty() || callers.contains(name);
    }
    return lead;
}

/// A differential file has one line for each stack, whereas `worker 1` and `worker 2` are two stacks.
bool repeatsAStack(std::span<const TwoNumbers> lines) {
    std::map<std::string_view, std::string_view> numberOfStack;
    return std::ranges::any_of(lines, [&](const TwoNumbers& line) {
        return numberOfStack.try_emplace(line.stack, line.first).first->second != line.first;
    });
}

} // namespace

bool recognises(std::string_view head) {
    const Survey found = survey(head);
    const bool isTableWithHeading = found.startsWithoutCount && found.separatorCounts.size() == 1;
    if (head.find('\0') != npos || found.describesMetrics || isTableWithHeading)
        return false;
    if (found.lines == 0)
        return found.endsInLongStack;
    // A line or two of several words are as likely to be names as sentences.
    const std::size_t stacks = found.withCount - found.records - (found.lines > 2 ? found.phrases : 0);
    if (stacks * 2 < found.lines)
        return false;
    if (found.withCaller * 10 >= found.lines)
        return true;
    // Many tables and logs end their lines in numbers, so a file with few calls in it must have next to nothing else.
    // A list of counters shows by its zeros, since a stack that was never seen has no line.
    constexpr std::size_t kFew = 3;
    const bool hasColumns = found.withTwoNumbers.size() == found.withCount;
    const bool hasCounters = found.withZero * 10 > found.lines;
    return found.withCount * 10 >= found.lines * 9 && found.records <= kFew + found.lines / 10 &&
           (found.withCaller > 0 || found.lines <= kFew || !(hasColumns || hasCounters));
}

bool canBeRead(std::string_view head) {
    const Survey found = survey(head);
    return head.find('\0') == npos && found.withCount * 2 > found.lines;
}

bool isDifferential(std::string_view head, Notices& notices) {
    constexpr std::size_t kTooManyForChance = 20;
    const Survey found = survey(head);
    // A name can end in a number, and a line can be damaged, so nearly all lines must have two.
    const std::vector<TwoNumbers>& lines = found.withTwoNumbers;
    const std::size_t exceptions = found.withCount < 5 ? 0 : 1 + found.withCount / 50;
    if (lines.empty() || lines.size() + exceptions < found.withCount)
        return false;
    if (const int lead = leadOfCounts(lines); lead != 0)
        return lead > 0;
    const bool areCounts = !repeatsAStack(lines);
    const TwoNumbers& example = lines.front();
    if (lines.size() == found.withCount && (!areCounts || lines.size() < kTooManyForChance))
        notices.add(
            "line " + std::to_string(example.line) + ": the " + example.first + " after " +
            std::string(innermostOf(example.stack)) + " may be a count or the end of that name, and is read as " +
            (areCounts ? "a count" : "part of the name") + ". To settle it, put a ; after the last name of each line");
    return areCounts;
}

bool hasSourceLines(std::string_view head) {
    constexpr std::uint64_t kEnoughLines = 50;
    LineReader lines(head);
    for (std::string_view line; lines.number() < kEnoughLines && lines.next(line);) {
        takeLastWord(line);
        if (const std::optional<SourceLine> place = pythonLineOf(innermostOf(line)))
            if (place->file.ends_with(".py") || place->file.starts_with("<frozen "))
                return true;
    }
    return false;
}

} // namespace capview::folded
