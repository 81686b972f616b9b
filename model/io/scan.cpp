#include "model/io/scan.h"

#include <algorithm>

namespace capview {

std::optional<int> nanosecondExponentOf(std::string_view unit) {
    static constexpr std::pair<std::string_view, int> kUnits[] = {{"nanoseconds", 0},
                                                                  {"nanosecond", 0},
                                                                  {"nsec", 0},
                                                                  {"ns", 0},
                                                                  {"microseconds", 3},
                                                                  {"microsecond", 3},
                                                                  {"usec", 3},
                                                                  {"us", 3},
                                                                  {"µs", 3},
                                                                  {"μs", 3},
                                                                  {"milliseconds", 6},
                                                                  {"millisecond", 6},
                                                                  {"msec", 6},
                                                                  {"ms", 6},
                                                                  {"seconds", 9},
                                                                  {"second", 9},
                                                                  {"s", 9}};
    for (const auto& [spelling, exponent] : kUnits)
        if (unit == spelling)
            return exponent;
    return std::nullopt;
}

[[gnu::flatten]] std::optional<Decimal> parseDecimal(std::string_view text, char point) {
    constexpr Cost kLargest = std::numeric_limits<Cost>::max();
    const bool negative = skipPrefix(text, "-");
    Decimal number;
    // The first digits need no test for overflow.
    constexpr std::size_t kSafeDigits = std::numeric_limits<Cost>::digits10;
    const std::size_t whole = takeDigitsInto(number.digits, text, kSafeDigits);
    bool afterPoint = skipPrefix(text, {&point, 1}), full = false;
    number.exponent = -static_cast<int>(takeDigitsInto(number.digits, text, kSafeDigits - whole));
    bool hasDigit = whole > 0 || number.exponent < 0;
    std::size_t at = 0;
    for (; at < text.size(); ++at) {
        if (const int digit = text[at] - '0'; digit >= 0 && digit <= 9) {
            hasDigit = true;
            full = full || (number.digits >= kLargest / 10 && number.digits > (kLargest - digit) / 10);
            if (!full)
                number.digits = number.digits * 10 + digit;
            number.exponent += static_cast<int>(full) - static_cast<int>(afterPoint);
        } else if (text[at] == point && !afterPoint) {
            afterPoint = true;
        } else {
            break;
        }
    }
    if (!hasDigit)
        return std::nullopt;
    if (std::string_view rest = text.substr(at); !rest.empty()) {
        if (!skipPrefix(rest, "e") && !skipPrefix(rest, "E"))
            return std::nullopt;
        skipPrefix(rest, "+");
        const auto exponent = parseInteger<std::int16_t>(rest);
        if (!exponent)
            return std::nullopt;
        number.exponent += *exponent;
    }
    return Decimal{negative ? -number.digits : number.digits, number.exponent};
}

std::optional<Decimal> parseGroupedDecimal(std::string_view text, char point) {
    if (const auto plain = parseDecimal(text, point))
        return plain;
    const char mark = point == '.' ? ',' : '.';
    const std::string_view whole = text.substr(0, text.find(point));
    if (whole.size() % 4 == 0 || whole.starts_with('0'))
        return std::nullopt;
    for (std::size_t at = 0; at < whole.size(); ++at)
        if ((whole[at] == mark) != ((whole.size() - at) % 4 == 0))
            return std::nullopt;
    std::string digits(whole);
    std::erase(digits, mark);
    return parseDecimal(digits.append(text.substr(whole.size())), point);
}

std::string_view unquoted(std::string_view text, std::string& scratch) {
    text = trimmedLeft(text.substr(0, text.find_last_not_of(" \t,;") + 1));
    if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"'))
        return text;
    scratch.clear();
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        scratch += text[at];
        at += text.substr(at).starts_with("\"\"");
    }
    return trimmed(scratch);
}

} // namespace capview
