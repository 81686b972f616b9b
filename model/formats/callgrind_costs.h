#pragma once

#include "model/io/scan.h"

#include <span>

/// The lines of numbers that make up most of a callgrind file.
namespace capview::callgrind {

inline bool isCostLine(std::string_view line) {
    return isDigit(line.front()) || line.front() == '+' || line.front() == '-' || line.front() == '*';
}

/// A cost in a rarer form: hexadecimal, negative, cachegrind's `.` for zero, or a negative printed as unsigned.
inline std::optional<Cost> parseRareCost(std::string_view word) {
    if (word == ".")
        return 0;
    if (skipPrefix(word, "0x"))
        return parseInteger(word, 16);
    if (const auto wrapped = parseInteger<std::uint64_t>(word); wrapped && *wrapped > ~0ULL - (1ULL << 56))
        return static_cast<Cost>(*wrapped);
    return parseInteger(word);
}

/// Removes the next word and returns it as a cost, or `kUnknown`.
inline Cost takeCost(std::string_view& text) {
    constexpr std::size_t kSafeDigits = 18;
    std::uint64_t value = 0;
    std::size_t size = 0;
    for (; size < text.size() && isDigit(text[size]); ++size)
        value = value * 10 + (text[size] - '0');
    if (size == 0 || size > kSafeDigits || (size < text.size() && !isBlank(text[size]))) [[unlikely]]
        return parseRareCost(takeWord(text)).value_or(kUnknown);
    text.remove_prefix(size);
    return static_cast<Cost>(value);
}

/// Reads the costs that follow the positions, and returns how many there are; none if one is not a number.
/// Columns that have no event are passed over, as Xdebug once wrote some.
inline std::optional<std::size_t> parseCosts(std::string_view line, std::size_t positions, std::span<Cost> costs) {
    for (; positions > 0; --positions)
        takeWord(line);
    std::size_t count = 0;
    for (; count < costs.size() && !(line = trimmedLeft(line)).empty(); ++count) {
        costs[count] = takeCost(line);
        if (costs[count] == kUnknown)
            return std::nullopt;
    }
    return count;
}

} // namespace capview::callgrind
