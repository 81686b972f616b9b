#include "model/text/names.h"

#include "model/text/demangling.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

/// A run of plain text, or one outermost bracket pair with all that it holds.
struct Piece {
    std::string_view text;
    char bracket = 0;
};

/// The length of an operator's name at the start of `text`, whose brackets and blanks are not structure.
std::size_t operatorLength(std::string_view text) {
    constexpr std::string_view kKeyword = "operator";
    if (!text.starts_with(kKeyword))
        return 0;
    const std::string_view rest = text.substr(kKeyword.size());
    if (rest.starts_with(' '))
        return kKeyword.size() + std::min(rest.find_first_of("(<"), rest.size());
    for (const std::string_view symbol :
         {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"})
        if (rest.starts_with(symbol))
            return kKeyword.size() + symbol.size() + rest.substr(symbol.size()).starts_with(" <");
    return 0;
}

bool startsWord(std::string_view name, std::size_t at) {
    return at == 0 || name[at - 1] == ':' || name[at - 1] == ' ';
}

/// Empty if the brackets do not balance, as in a name that was cut. MSVC's quotes, as in `` `vftable' ``, are brackets.
std::vector<Piece> split(std::string_view name) {
    std::vector<Piece> pieces;
    std::string open;
    std::size_t start = 0;
    const auto finish = [&](std::size_t end, char bracket) {
        if (end > start)
            pieces.push_back({name.substr(start, end - start), bracket});
        start = end;
    };
    for (std::size_t at = 0; at < name.size(); ++at) {
        const char c = name[at];
        // Inside parentheses `<` and `>` may be comparisons, and need not balance.
        const bool anglesCount = open.empty() || open.back() == '<';
        if (const std::size_t length = c == 'o' ? operatorLength(name.substr(at)) : 0) {
            at += length - 1;
        } else if (c == '(' || c == '[' || c == '{' || (c == '<' && anglesCount) ||
                   (c == '`' && startsWord(name, at))) {
            if (open.empty())
                finish(at, 0);
            open += c;
        } else if (c == ')' || c == ']' || c == '}' || (c == '\'' && open.ends_with('`')) ||
                   (c == '>' && anglesCount && (at == 0 || name[at - 1] != '-'))) {
            if (open.empty())
                return {};
            const char bracket = open.back();
            open.pop_back();
            if (open.empty())
                finish(at + 1, bracket);
        }
    }
    finish(name.size(), 0);
    return open.empty() ? pieces : std::vector<Piece>();
}

/// Arguments and template arguments follow a name directly, unlike `(anonymous namespace)` or `f (a.py:3)`.
bool followsName(const std::vector<Piece>& pieces, std::size_t index, char bracket) {
    if (index == 0 || pieces[index].bracket != bracket)
        return false;
    const std::string_view before = pieces[index - 1].text;
    return before.find("operator") != npos || std::string_view(" :.`").find(before.back()) == npos;
}

void dropReturnType(std::vector<Piece>& pieces) {
    std::size_t arguments = 0;
    while (arguments < pieces.size() && !followsName(pieces, arguments, '('))
        ++arguments;
    if (arguments == pieces.size())
        return;
    for (std::size_t index = arguments; index-- > 0;) {
        const std::string_view text = pieces[index].text;
        const std::size_t blank = pieces[index].bracket ? npos : text.substr(0, text.find("operator")).rfind(' ');
        if (blank != npos) {
            pieces[index].text.remove_prefix(blank + 1);
            pieces.erase(pieces.begin(), pieces.begin() + index + pieces[index].text.empty());
            return;
        }
    }
}

void dropBrackets(std::vector<Piece>& pieces, char bracket) {
    std::vector<Piece> kept;
    bool afterArguments = false;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        Piece piece = pieces[index];
        if (afterArguments && !piece.bracket && (piece.text.starts_with(" const") || piece.text.starts_with(" &")))
            piece.text.remove_prefix(std::min(piece.text.find("::"), piece.text.size()));
        const bool dropped = followsName(pieces, index, bracket) || piece.text.starts_with("[abi:");
        afterArguments = dropped && bracket == '(';
        if (!dropped && !piece.text.empty())
            kept.push_back(piece);
    }
    pieces = std::move(kept);
}

/// Callgrind follows a function's name with its callers or its level of recursion, as in `f'g'main` and `f'2`. These
/// are the parts of such a name. A demangler's quotes, as in `'lambda'`, part nothing.
std::vector<std::string_view> chainOf(std::string_view name) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    bool isQuoted = false;
    for (const Piece& piece : name.find('\'') == npos ? std::vector<Piece>() : split(name)) {
        for (const char& c : piece.bracket ? "" : piece.text) {
            const std::size_t at = &c - name.data();
            if (c != '\'')
                continue;
            if (isQuoted || startsWord(name.substr(start), at - start)) {
                isQuoted = !isQuoted;
            } else {
                parts.push_back(name.substr(start, at - start));
                start = at + 1;
            }
        }
    }
    parts.push_back(name.substr(start));
    return parts;
}

std::string shortenOne(std::string_view name, Shortening step) {
    if (step != Shortening::Whole)
        name = withoutRustHash(name);
    std::vector<Piece> pieces = split(name);
    if (step >= Shortening::NoReturnType)
        dropReturnType(pieces);
    if (step >= Shortening::NoArguments)
        dropBrackets(pieces, '(');
    if (step >= Shortening::NoTemplateArguments)
        dropBrackets(pieces, '<');

    std::string text;
    std::vector<std::size_t> scopeEnds;
    for (const Piece& piece : pieces) {
        const std::string_view plain = piece.bracket ? "" : piece.text.substr(0, piece.text.find("operator "));
        for (std::size_t at = plain.find("::"); at != npos; at = plain.find("::", at + 2))
            scopeEnds.push_back(text.size() + at + 2);
        text += piece.text;
    }
    const std::size_t keptScopes = step == Shortening::OneScope ? 1 : 0;
    if (step >= Shortening::OneScope && scopeEnds.size() > keptScopes)
        text.erase(0, scopeEnds[scopeEnds.size() - 1 - keptScopes]);
    if (step >= Shortening::NoTemplateArguments)
        text.erase(text.find_last_not_of(' ') + 1);
    return text.empty() ? std::string(name) : text;
}

/// Removes `mark` and the digits after it from the end of the text, and returns their number. Otherwise 0.
std::uint32_t takeLastNumber(std::string_view& text, std::string_view mark) {
    std::size_t start = text.size();
    while (start > 0 && std::isdigit(static_cast<unsigned char>(text[start - 1])))
        --start;
    std::uint32_t number = 0;
    if (text.substr(0, start).ends_with(mark))
        std::from_chars(text.data() + start, text.data() + text.size(), number);
    if (number != 0)
        text = text.substr(0, start - mark.size());
    return number;
}

} // namespace

NameParts partsOf(std::string_view name) {
    NameParts parts{.beforeLine = name, .beforeNumber = name};
    parts.number = takeLastNumber(parts.beforeNumber, " #");
    if (name.ends_with(')') || name.ends_with('}'))
        parts.beforeLine.remove_suffix(1);
    takeLastNumber(parts.beforeLine, "-");
    parts.line = takeLastNumber(parts.beforeLine, ":");
    if (const std::uint32_t line = takeLastNumber(parts.beforeLine, ":"))
        parts.column = std::exchange(parts.line, line);
    return parts;
}

std::string shorten(std::string_view name, Shortening step) {
    std::string text;
    for (const std::string_view part : chainOf(name))
        text.append(shortenOne(part, step)).append("'");
    text.pop_back();
    return text;
}

std::string_view withoutReturnType(std::string_view name) {
    if (name.find(' ') > name.find('('))
        return name;
    std::vector<Piece> pieces = split(chainOf(name).front());
    dropReturnType(pieces);
    return pieces.empty() ? name : name.substr(pieces.front().text.data() - name.data());
}

std::string_view withoutCopyMark(std::string_view name) {
    for (const std::string_view mark :
         {".cold", ".part.", ".isra.", ".constprop.", ".llvm.", ".lto_priv.", ".localalias"})
        name = name.substr(0, name.find(mark));
    return name;
}

std::vector<std::string_view> tailsOf(std::string_view name) {
    // What follows a dot is not always a name: it may be a file's extension, or GCC's mark on a copy of a function.
    constexpr std::size_t kShortestName = 5;
    constexpr std::string_view kMarks[] = {"cold",       "constprop", "isra",  "llvm.",
                                           "localalias", "lto_priv",  "part.", "so."};
    const auto isName = [&](std::string_view tail) {
        return std::min(tail.find(':'), tail.size()) >= kShortestName &&
               !std::isdigit(static_cast<unsigned char>(tail[0])) &&
               std::ranges::none_of(kMarks, [tail](std::string_view mark) { return tail.starts_with(mark); });
    };
    // Java writes `Outer$Inner.next`.
    const auto isNestedClass = [](std::string_view tail) {
        return tail.size() > 1 && std::isupper(static_cast<unsigned char>(tail[0])) &&
               std::islower(static_cast<unsigned char>(tail[1])) && tail.find('.') != npos;
    };
    std::vector<std::string_view> tails;
    bool isPastName = false;
    for (const Piece& piece : chainOf(name).size() > 1 ? std::vector<Piece>() : split(name)) {
        for (const char& c : piece.bracket ? "" : piece.text) {
            const std::string_view tail = name.substr(&c + 1 - name.data());
            if ((c == '/' || c == '\\' || c == '!') && tail.size() > 1 && !name.starts_with("operator")) {
                tails = {tail};
                isPastName = false;
            } else if (c == ' ') {
                isPastName = true;
            } else if ((c == '.' || c == ':' || (c == '$' && isNestedClass(tail))) && !isPastName && isName(tail)) {
                tails.push_back(tail);
            }
        }
    }
    return tails;
}

std::string briefName(std::string_view name) {
    constexpr std::size_t kRoom = 32, kLongest = 60;
    std::string text = shortenUntil(shorten(name, Shortening::NoTemplateArguments),
                                    [](const std::string& form) { return form.size() <= kRoom; });
    if (const std::vector<std::string_view> tails = tailsOf(text); text.size() > kRoom && !tails.empty())
        text = std::string(
            *std::find_if(tails.begin(), tails.end() - 1, [](std::string_view tail) { return tail.size() <= kRoom; }));
    if (text.size() <= kLongest)
        return text;
    std::size_t end = kLongest;
    while (end > 0 && (text[end] & 0xc0) == 0x80)
        --end;
    return text.substr(0, end) + "…";
}

} // namespace capview
