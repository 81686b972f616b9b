#include "model/io/json_search.h"

#include <algorithm>
#include <string>

namespace capview::json {
namespace {

std::string_view afterSpace(std::string_view text, std::string_view space = kSpace) {
    return text.substr(std::min(text.find_first_not_of(space), text.size()));
}

bool isEscaped(std::string_view text, std::size_t at) {
    const std::size_t beforeBackslashes = text.substr(0, at).find_last_not_of('\\') + 1;
    return (at - beforeBackslashes) % 2 == 1;
}

std::size_t unescapedQuote(std::string_view text, std::size_t from) {
    std::size_t at = text.find('"', from);
    while (at != npos && isEscaped(text, at))
        at = text.find('"', at + 1);
    return at;
}

bool startsWithKey(std::string_view text) {
    const std::size_t end = text.starts_with('"') ? unescapedQuote(text, 1) : npos;
    return end != npos && afterSpace(text.substr(end + 1)).starts_with(':');
}

/// The start of the entry whose key is at `key`, looking no further back than `first`.
std::size_t entryAround(std::string_view text, std::size_t first, std::size_t key) {
    if (!startsWithKey(text.substr(key)))
        return npos;
    bool isInString = false;
    for (std::size_t at = key, depth = 0; at-- > first;) {
        if (text[at] == '"')
            isInString ^= !isInString || !isEscaped(text, at);
        else if (!isInString && text[at] == '}')
            ++depth;
        else if (!isInString && text[at] == '{' && depth-- == 0)
            return at;
    }
    return npos;
}

std::string quoted(std::string_view key) {
    return std::string(1, '"').append(key).append(1, '"');
}

bool canFollowString(std::string_view rest, StringRole role) {
    rest = afterSpace(rest);
    if (role == StringRole::Key)
        return rest.starts_with(':');
    if (role == StringRole::Item)
        return rest.starts_with(',') || rest.starts_with(']');
    const std::string_view next = afterSpace(rest, kSpaceAndCommas);
    if (!next.starts_with('}'))
        return rest.starts_with(',') && startsWithKey(next);
    const std::string_view afterObject = afterSpace(next.substr(1));
    return afterObject.empty() || std::string_view(",]}{").find(afterObject.front()) != npos;
}

} // namespace

char charBefore(std::string_view text, std::size_t at) {
    const std::size_t before = text.substr(0, at).find_last_not_of(kSpace);
    return before == npos ? '\0' : text[before];
}

std::size_t firstEntry(std::string_view text, std::string_view key) {
    const std::string sought = quoted(key);
    for (std::size_t first = 0, at = text.find(sought); at != npos; first = at, at = text.find(sought, at + 1))
        if (const std::size_t start = entryAround(text, first, at); start != npos)
            return start;
    return npos;
}

std::size_t lastEntry(std::string_view text, std::string_view key) {
    for (std::size_t length = 1 << 10; length / 4 < text.size(); length *= 4) {
        const std::size_t from = text.size() - std::min(length, text.size());
        std::size_t last = npos;
        for (std::size_t at = from, next = 0; (next = firstEntry(text.substr(at), key)) != npos; at = last + 1)
            last = at + next;
        if (last != npos)
            return last;
    }
    return npos;
}

std::size_t closingBracket(std::string_view text, bool isArray, std::size_t depth) {
    // Quotes cannot be trusted after a flaw, and the brackets in names mostly come in pairs.
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == (isArray ? '[' : '{');
        if (text[at] == (isArray ? ']' : '}') && --depth == 0)
            return at;
    }
    return npos;
}

std::size_t closingQuote(std::string_view text, StringRole role) {
    const auto ends = [&](std::size_t quote) { return canFollowString(text.substr(quote + 1), role); };
    const std::size_t first = unescapedQuote(text, 1);
    if (first != npos && ends(first))
        return first;
    // A path that ends in a backslash.
    if (const std::size_t escaped = text.substr(0, first).rfind('"'); escaped > 0 && ends(escaped))
        return escaped;
    // Past the next key or line, it is the closing quote that is missing.
    for (std::size_t at = first; at < text.size() && text[at] != '\n'; at = text.find_first_of("\"\n", at + 1)) {
        if (ends(at))
            return at;
        if (canFollowString(text.substr(at + 1), StringRole::Key))
            break;
    }
    return npos;
}

} // namespace capview::json
