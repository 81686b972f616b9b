#include "model/io/json_string.h"

#include <rapidjson/reader.h>

namespace capview::json {

std::optional<std::string> parsedString(std::string quoted) {
    struct Handler : rapidjson::BaseReaderHandler<> {
        std::string text;
        bool String(const char* start, rapidjson::SizeType size, bool) { // NOLINT(bugprone-derived-*)
            text.assign(start, size);
            return true;
        }
    } handler;
    rapidjson::InsituStringStream stream(quoted.data());
    const bool isWhole =
        rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(stream, handler) && stream.Tell() == quoted.size();
    return isWhole ? std::optional(std::move(handler.text)) : std::nullopt;
}

std::string mendedString(std::string_view inside) {
    std::string quoted = "\"";
    bool isEscaped = false;
    for (const char c : inside) {
        if (static_cast<unsigned char>(c) < ' ' || (c == '"' && !isEscaped))
            quoted.append("\\u00").append({"012"[c >> 4], "0123456789abcdef"[c & 15]});
        else
            quoted += c;
        isEscaped = c == '\\' && !isEscaped;
    }
    return parsedString(quoted + '"').value_or(std::string(inside));
}

} // namespace capview::json
