#include "model/formats/cap/cap_cells.h"

#include "model/io/quoting.h"
#include "model/io/scan.h"

#include <QByteArray>

#include <algorithm>

namespace capview::cap {

std::string escaped(std::string_view text) {
    constexpr std::string_view kHexDigits = "0123456789ABCDEF";
    if (std::ranges::all_of(text, [](char c) { return c > '%' && c <= '~'; }))
        return std::string(text);
    // Readers take a no-break space for a blank, and a title for the start of a dump wherever it stands.
    const bool keepsLetters = printable(text) == text && !contains(text, "\u00a0") && !contains(text, "\u202f");
    const bool keepsBlanks = !contains(text, kTitle) && trimmed(text) == text;
    std::string cell;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < ' ' || byte == '%' || byte == '"' || (byte > '~' && !keepsLetters) || (byte == ' ' && !keepsBlanks))
            cell.append({'%', kHexDigits[byte >> 4], kHexDigits[byte & 15]});
        else
            cell += letter;
    }
    return cell;
}

std::string lettersOf(unsigned bits, std::string_view letters) {
    std::string text;
    for (std::size_t bit = 0; bit < letters.size(); ++bit)
        if (bits >> bit & 1)
            text += letters[bit];
    return text;
}

Cells::Cells(std::string_view line, char separator) : rest_(line), separator_(separator) {
    // A spreadsheet fills short lines with empty cells.
    while (!rest_.empty() && (isBlank(rest_.back()) || rest_.back() == separator))
        rest_.remove_suffix(1);
}

bool Cells::skip(std::string_view cell) {
    Cells ahead = *this;
    const bool isNext = ahead.raw() == cell;
    if (isNext)
        rest_ = ahead.rest_;
    return isNext;
}

[[gnu::noinline]] std::string_view Cells::raw() {
    // No text holds a quote, so these are a spreadsheet's.
    const std::size_t close = rest_.starts_with('"') ? rest_.find('"', 1) : std::string_view::npos;
    const bool isQuoted = close != std::string_view::npos;
    const std::size_t end = std::min(rest_.find(separator_, isQuoted ? close : 0), rest_.size());
    const std::string_view cell = isQuoted ? rest_.substr(1, close - 1) : rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    return trimmed(cell);
}

std::string Cells::text() {
    const std::string_view cell = raw();
    return contains(cell, "%") ? QByteArray::fromPercentEncoding(QByteArrayView(cell).toByteArray()).toStdString()
                               : std::string(cell);
}

[[gnu::flatten]] std::int64_t Cells::number(std::int64_t usual) {
    // Most cells are empty or bare digits, and end where those do.
    std::int64_t plain = 0;
    std::string_view after = rest_;
    const bool isEmpty = takeDigitsInto(plain, after, std::numeric_limits<std::int64_t>::digits10) == 0;
    if (after.empty() || skipPrefix(after, {&separator_, 1})) {
        rest_.remove_prefix(rest_.size() - after.size());
        return isEmpty ? usual : plain;
    }
    const std::string_view cell = raw();
    const std::int64_t value = cell.empty() ? usual : parseInteger(cell).value_or(kUnknown);
    return check(value != kUnknown) ? value : usual;
}

std::size_t Cells::below(std::size_t limit, std::size_t usual) {
    const auto value = static_cast<std::size_t>(number(static_cast<std::int64_t>(usual)));
    return check(value < limit) ? value : 0;
}

std::size_t Cells::oneOf(std::span<const std::string_view> words) {
    const auto found = std::ranges::find(words, raw());
    return check(found != words.end()) ? found - words.begin() : 0;
}

std::uint8_t Cells::bits(std::string_view letters) {
    std::uint8_t set = 0;
    for (const char letter : raw())
        if (const std::size_t bit = letters.find(letter); check(bit != std::string_view::npos))
            set |= 1U << bit;
    return set;
}

} // namespace capview::cap
