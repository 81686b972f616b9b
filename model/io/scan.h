#pragma once

#include "model/base/decimal.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>

/// Taking words and numbers from a line of text.
namespace capview {

inline bool isBlank(char c) {
    return c == ' ' || c == '\t';
}

inline bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline std::string_view trimmedLeft(std::string_view text) {
    while (!text.empty() && isBlank(text.front()))
        text.remove_prefix(1);
    return text;
}

inline std::string_view trimmedRight(std::string_view text) {
    while (!text.empty() && isBlank(text.back()))
        text.remove_suffix(1);
    return text;
}

inline std::string_view trimmed(std::string_view text) {
    return trimmedRight(trimmedLeft(text));
}

/// Removes `prefix` from the text if it is there.
inline bool skipPrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

/// Removes and returns the first blank-separated word.
inline std::string_view takeWord(std::string_view& text) {
    text = trimmedLeft(text);
    std::size_t size = 0;
    while (size < text.size() && !isBlank(text[size]))
        ++size;
    const std::string_view word = text.substr(0, size);
    text.remove_prefix(size);
    return word;
}

/// Removes and returns the last blank-separated word.
inline std::string_view takeLastWord(std::string_view& text) {
    text = trimmedRight(text);
    std::size_t start = text.size();
    while (start > 0 && !isBlank(text[start - 1]))
        --start;
    const std::string_view word = text.substr(start);
    text.remove_suffix(word.size());
    return word;
}

/// `rfind`, which the standard library does a byte at a time.
inline std::size_t findLast(std::string_view text, char c) {
#ifdef __GLIBC__
    const void* found = text.empty() ? nullptr : memrchr(text.data(), c, text.size());
    return found ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
#else
    return text.rfind(c);
#endif
}

/// The last part of a path or an address, whichever system wrote it.
inline std::string_view lastPathPart(std::string_view path) {
    std::size_t start = path.size();
    while (start > 0 && path[start - 1] != '/' && path[start - 1] != '\\')
        --start;
    return start == path.size() ? path : path.substr(start);
}

/// The power of ten that turns a unit such as `milliseconds` or `ms` into nanoseconds; none if it is no time.
std::optional<int> nanosecondExponentOf(std::string_view unit);

/// Removes the digits that start the text, but no more than `most`, which must be too few to overflow `value`.
template <typename Integer>
std::size_t takeDigitsInto(Integer& value, std::string_view& text, std::size_t most) {
    std::size_t count = 0;
    for (most = std::min(most, text.size()); count < most && isDigit(text[count]); ++count)
        value = static_cast<Integer>(value * 10 + (text[count] - '0'));
    text.remove_prefix(count);
    return count;
}

/// None unless the whole text is one number that fits.
template <typename Integer = std::int64_t>
std::optional<Integer> parseInteger(std::string_view text, int base = 10) {
    Integer value = 0;
    // Nearly all numbers are short and plain, and `from_chars` takes twice as long over them.
    if (std::string_view rest = text;
        base == 10 && takeDigitsInto(value, rest, std::numeric_limits<Integer>::digits10) > 0 && rest.empty())
        return value;
    const char* first = text.data();
    const auto [end, error] = std::from_chars(first, first + text.size(), value, base);
    return error == std::errc() && end == first + text.size() ? std::optional(value) : std::nullopt;
}

/// Reads `12`, `-0.5` or `1.7E+09`, in no locale, with `point` as the decimal mark. None for anything else.
std::optional<Decimal> parseDecimal(std::string_view text, char point = '.');

/// The same as a spreadsheet may write it, with the other mark between groups of three digits.
std::optional<Decimal> parseGroupedDecimal(std::string_view text, char point);

/// A spreadsheet's cell or whole line without the quotes and the empty cells that saving put around it.
/// The result may point into `scratch`.
std::string_view unquoted(std::string_view text, std::string& scratch);

} // namespace capview
