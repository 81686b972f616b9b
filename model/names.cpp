#include "model/names.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <vector>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

/// LLVM's parsers recurse as deep as a name nests; this length keeps them within a worker's stack.
constexpr std::size_t kLongestDemangled = 16 << 10;

std::optional<std::string> take(char* text) {
    const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
    return text ? std::optional<std::string>(text) : std::nullopt;
}

std::optional<std::string> demangleMicrosoft(std::string_view name) {
    const auto flags = static_cast<llvm::MSDemangleFlags>(llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoReturnType |
                                                          llvm::MSDF_NoCallingConvention | llvm::MSDF_NoMemberType);
    std::size_t used = 0;
    auto text = take(llvm::microsoftDemangle(name, &used, nullptr, flags));
    return used == name.size() ? text : std::nullopt;
}

constexpr std::size_t kHashLength = 19;

/// Whether a name ends like `::h0123456789abcdef`.
bool endsInRustHash(std::string_view name) {
    const std::string_view hash = name.substr(name.size() - std::min(name.size(), kHashLength));
    return name.size() > kHashLength && hash.starts_with("::h") &&
           std::ranges::all_of(hash.substr(3), [](unsigned char c) { return std::isxdigit(c); });
}

/// Rust's older scheme is an Itanium name that ends in a hash, with punctuation spelt as `$LT$` and the like.
std::string unescapeRust(std::string name) {
    const std::size_t end = std::min(name.find(" (."), name.size());
    if (!endsInRustHash(std::string_view(name).substr(0, end)))
        return name;
    name.erase(end - kHashLength, kHashLength);
    static constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
        {"::_$", "::$"}, {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},  {"$RF$", "&"},
        {"$BP$", "*"},   {"$SP$", "@"},  {"$C$", ","},   {"$u20$", " "}, {"$u21$", "!"}, {"$u27$", "'"}, {"$u2b$", "+"},
        {"$u3b$", ";"},  {"$u3d$", "="}, {"$u5b$", "["}, {"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"}};
    if (name.starts_with("_$"))
        name.erase(0, 1);
    for (const auto& [escape, plain] : kEscapes)
        for (std::size_t at = name.find(escape); at != npos; at = name.find(escape, at))
            name.replace(at, escape.size(), plain);
    return name;
}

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

/// Empty if the brackets do not balance, as in a name that was cut.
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
        } else if (c == '(' || c == '[' || c == '{' || (c == '<' && anglesCount)) {
            if (open.empty())
                finish(at, 0);
            open += c;
        } else if (c == ')' || c == ']' || c == '}' || (c == '>' && anglesCount && (at == 0 || name[at - 1] != '-'))) {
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

} // namespace

std::optional<std::string> demangle(std::string_view linkerName) {
    const bool isMicrosoft = linkerName.starts_with('?');
    if (linkerName.size() > kLongestDemangled || !(isMicrosoft || linkerName.starts_with('_')))
        return std::nullopt;
    // An offset or a symbol version is not part of the mangling.
    const std::size_t end = std::min(linkerName.find_first_of(isMicrosoft ? "+" : "+@"), linkerName.size());
    const std::string_view mangled = linkerName.substr(0, end);
    std::optional<std::string> name;
    if (isMicrosoft)
        name = demangleMicrosoft(mangled);
    else if (mangled.starts_with("_R"))
        name = take(llvm::rustDemangle(mangled));
    else if (mangled.starts_with("_Z") || mangled.starts_with("__Z"))
        name = take(llvm::itaniumDemangle(mangled));
    if (name)
        name = unescapeRust(std::move(*name)).append(linkerName.substr(end));
    return name;
}

std::string shorten(std::string_view name, Shortening step) {
    if (step != Shortening::Whole && endsInRustHash(name))
        name.remove_suffix(kHashLength);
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

std::string briefName(std::string_view name) {
    constexpr std::size_t kRoom = 32, kLongest = 60;
    std::string text = shortenUntil(shorten(name, Shortening::NoTemplateArguments),
                                    [](const std::string& form) { return form.size() <= kRoom; });
    if (text.size() <= kLongest)
        return text;
    std::size_t end = kLongest;
    while (end > 0 && (text[end] & 0xc0) == 0x80)
        --end;
    return text.substr(0, end) + "…";
}

} // namespace capview
