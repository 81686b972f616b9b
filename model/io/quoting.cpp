#include "model/io/quoting.h"

#include <QString>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace capview {
namespace {

bool isPlain(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

/// Includes the marks that turn the direction of the text after them.
bool isControl(QChar c) {
    const char16_t code = c.unicode();
    return c.category() == QChar::Other_Control || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

} // namespace

std::string printable(std::string_view text) {
    if (isPlain(text))
        return std::string(text);
    QString result;
    for (const QChar c : QString::fromUtf8(text)) {
        if (isControl(c))
            result += QString::asprintf(c.unicode() > 0xff ? "\\u%04x" : "\\x%02x", c.unicode());
        else
            result += c;
    }
    return result.toStdString();
}

std::string csvField(std::string_view text) {
    std::string field = printable(text);
    const std::size_t first = field.find_first_not_of(' ');
    if (first != std::string::npos && field.find_first_of("=+-@") == first)
        field.insert(field.begin(), '\'');
    // Some spreadsheets split at semicolons.
    if (field.find_first_of(",;\"") == std::string::npos)
        return field;
    std::string quoted = "\"";
    for (const char c : field)
        quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

} // namespace capview
