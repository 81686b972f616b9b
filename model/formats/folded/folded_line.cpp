#include "model/formats/folded/folded_line.h"

#include "model/profile/function_table.h"

#include <algorithm>
#include <string>

namespace capview::folded {
namespace {

constexpr auto npos = std::string_view::npos;

bool isInsideArrayType(std::string_view before, std::string_view after) {
    const std::size_t next = after.find_first_of("[];");
    return next != npos && after[next] == ']' && std::ranges::count(before, '[') > std::ranges::count(before, ']');
}

bool hasLetters(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char c) { return c >= 'A'; });
}

bool hasTimeOrDate(std::string_view text) {
    std::string shape(text);
    std::ranges::replace_if(shape, isDigit, '0');
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{"0:00:00", "0000-00-00", "0000/00/00", "0/00/0000", "0.00.0000"},
        [&](std::string_view form) { return contains(shape, form); });
}

/// Without what its brackets hold: arguments, places and remarks, which may be anything.
std::string outsideBrackets(std::string_view frame) {
    std::string text;
    int depth = 0;
    for (const char c : frame) {
        if (c == ')' || c == ']' || c == '}' || c == '>')
            depth = std::max(depth - 1, 0);
        if (depth == 0)
            text += c;
        depth += c == '(' || c == '[' || c == '{' || c == '<';
    }
    return text;
}

/// A figure, a `key=value`, or several columns.
bool looksLikeCell(std::string_view frame) {
    constexpr std::size_t kShortestAddress = 6;
    frame = trimmed(frame);
    if (!frame.empty() && isDigit(frame.front()) && !hasLetters(frame))
        return frame.size() < kShortestAddress || !parseInteger<std::uint64_t>(frame);
    const std::string text = outsideBrackets(frame);
    const bool hasMetricLabels = frame.ends_with("\"}") && contains(frame, "=\"");
    return hasMetricLabels ||
           (!contains(text, "operator") && (text.find_first_of("\t,=|") != npos || contains(text, "  ")));
}

} // namespace

bool looksLikePhrase(std::string_view frame) {
    const std::string text = outsideBrackets(frame);
    int words = 0, numbers = 0;
    for (std::string_view rest = text, word; !(word = takeWord(rest)).empty();) {
        if (word == "operator" || contains(word, "::") || (word.size() > 2 && contains(word, "()")))
            return false;
        if (word != "()" && word != "[]")
            ++(parseDecimal(word) ? numbers : words);
        if (words == 0 && numbers > 0)
            return true;
    }
    return words > 1 || numbers > 1;
}

std::size_t endOfFrame(std::string_view stack, std::size_t start) {
    std::size_t end = stack.find(';', start);
    while (end != npos && mayBeInArrayType(stack, end) &&
           isInsideArrayType(stack.substr(start, end - start), stack.substr(end + 1)))
        end = stack.find(';', end + 1);
    return std::min(end, stack.size());
}

std::string_view innermostOf(std::string_view stack) {
    return trimmed(stack.substr(findLast(stack, ';') + 1));
}

bool looksLikeRecord(std::string_view stack) {
    // The first frames tell enough, and a stack may be very deep.
    constexpr int kEnoughFrames = 8;
    const std::string_view first = stack.substr(0, endOfFrame(stack, 0));
    if (hasTimeOrDate(first))
        return true;
    if (first.size() == stack.size())
        return stack != kUnknownName && (!hasLetters(stack) || stack.ends_with(':') || looksLikeCell(stack));
    // No tool puts a blank after a `;`, whereas sentences do.
    const bool isSpaced = stack.substr(first.size()).starts_with("; ");
    int frames = 0, odd = 0;
    for (std::size_t start = 0; start < stack.size() && frames < kEnoughFrames; ++frames) {
        const std::string_view frame = stack.substr(start, endOfFrame(stack, start) - start);
        if (isSpaced && (looksLikePhrase(frame) || looksLikeCell(frame)))
            return true;
        // A process's id or command line may come first.
        odd += looksLikeCell(frame) ? (start == 0 ? 1 : 2) : 0;
        start += frame.size() + 1;
    }
    return odd >= std::max(frames, 2);
}

std::optional<SourceLine> pythonLineOf(std::string_view frame) {
    const bool isPySpys = frame.ends_with(')');
    const std::size_t colon = findLast(frame, ':');
    if (colon == npos)
        return std::nullopt;
    const auto line = parseInteger<std::uint32_t>(frame.substr(colon + 1, frame.size() - colon - 1 - isPySpys));
    frame = frame.substr(0, colon);
    const std::size_t mark = isPySpys ? frame.find(" (") : findLast(frame, ':');
    if (!line || mark == npos)
        return std::nullopt;
    return SourceLine{isPySpys ? frame.substr(mark + 2) : frame.substr(0, mark), *line};
}

} // namespace capview::folded
