#include "model/code/definitions.h"

#include "model/io/scan.h"
#include "model/text/names.h"

#include <algorithm>
#include <cctype>

namespace capview::code {
namespace {

constexpr auto npos = std::string_view::npos;

bool isInWord(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$' || c & 0x80;
}

/// Where the name stands as a whole word before its arguments, outside a comment.
std::size_t placeOf(std::string_view name, std::string_view line) {
    line = line.substr(0, line.find("//"));
    for (std::size_t at = name.empty() ? npos : line.find(name); at != npos; at = line.find(name, at + 1)) {
        const std::string_view after = line.substr(at + name.size());
        if ((at == 0 || !isInWord(line[at - 1])) && (after.starts_with('<') || trimmedLeft(after).starts_with('(')))
            return at;
    }
    return npos;
}

bool mayDefine(std::string_view line, std::string_view name) {
    const std::size_t at = placeOf(name, line);
    const std::string_view before = trimmed(line.substr(0, at));
    return at != npos && !trimmed(line).ends_with(';') && !before.starts_with("return") &&
           before.find_first_of("*#/") != 0 && !before.ends_with('.') && !before.ends_with("->") &&
           before.find_first_of("={") == npos && std::ranges::count(before, '(') == std::ranges::count(before, ')');
}

} // namespace

std::string spelledName(std::string_view name) {
    std::string spelled(withoutCopyMark(shorten(name, Shortening::NoScopes)));
    spelled = spelled.substr(0, spelled.find_first_of(" [@"));
    return {std::find_if_not(spelled.rbegin(), spelled.rend(), isInWord).base(), spelled.end()};
}

bool namesFunction(std::string_view line, std::string_view name) {
    return placeOf(name, line) != npos;
}

LineRange blockAt(std::span<const std::string> lines, std::uint32_t first) {
    if (first == 0 || first > lines.size())
        return {};
    const std::size_t indent = lines[first - 1].find_first_not_of(' ');
    LineRange block{first, first};
    for (std::uint32_t line = first + 1; line <= lines.size(); ++line) {
        const std::string_view text = trimmed(lines[line - 1]);
        // Labels, comments and the preprocessor's lines may stand anywhere.
        const bool isLabel = text.ends_with(':') && text.find_first_of(" (") == npos;
        if (text.empty() || isLabel || text.find_first_of("#/") == 0)
            continue;
        if (lines[line - 1].find_first_not_of(' ') <= indent && text.find_first_of("{)") != 0)
            return {first, text.starts_with('}') || text == "end" ? line : block.last};
        block.last = line;
    }
    return block;
}

LineRange definitionOf(std::span<const std::string> lines, std::string_view name, std::uint32_t inside) {
    for (std::uint32_t line = 1; line <= lines.size() && (inside == 0 || line <= inside); ++line) {
        if (!mayDefine(lines[line - 1], name))
            continue;
        const LineRange block = blockAt(lines, line);
        const bool hasBody = std::ranges::any_of(lines.subspan(line - 1, block.last - line + 1), [](const auto& text) {
            return contains(text, "{") || contains(text, "def ");
        });
        if (hasBody && (inside == 0 || block.contains(inside)))
            return block;
    }
    return {};
}

} // namespace capview::code
