#include "model/text/demangling.h"

#include <QString>

#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>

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

/// Only GCC's demangler knows some of what GCC writes, such as its older form of `trait<T>::value` in a return type.
std::optional<std::string> demangleItanium(std::string_view name) {
    if (std::optional<std::string> text = take(llvm::itaniumDemangle(name)))
        return text;
    return take(abi::__cxa_demangle(std::string(name.substr(name.find("_Z"))).c_str(), nullptr, nullptr, nullptr));
}

} // namespace

/// Rust's older scheme is an Itanium name that ends in a hash, with punctuation spelt as `$LT$` and the like.
std::string unescapeRust(std::string name) {
    const std::size_t end = std::min(name.find(" (."), name.size());
    const std::size_t kept = withoutRustHash(std::string_view(name).substr(0, end)).size();
    if (kept == end)
        return name;
    name.erase(kept, end - kept);
    static constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
        {"::_$", "::$"}, {"..", "::"},  {"$LT$", "<"}, {"$GT$", ">"}, {"$LP$", "("},
        {"$RP$", ")"},   {"$RF$", "&"}, {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","}};
    if (name.starts_with("_$"))
        name.erase(0, 1);
    for (const auto& [escape, plain] : kEscapes)
        for (std::size_t at = name.find(escape); at != npos; at = name.find(escape, at))
            name.replace(at, escape.size(), plain);
    // Any other character is spelt by its number, as `$u7b$`.
    for (std::size_t at = name.find("$u"); at != npos; at = name.find("$u", at + 1)) {
        std::uint32_t number = 0;
        const char* const last = std::from_chars(&name[at + 2], name.data() + name.size(), number, 16).ptr;
        if (const char32_t letter = number; *last == '$' && letter >= ' ' && letter <= QChar::LastValidCodePoint)
            name.replace(at, last + 1 - &name[at], QString::fromUcs4(&letter, 1).toStdString());
    }
    return name;
}

std::string_view withoutRustHash(std::string_view name) {
    constexpr std::size_t kLength = 19;
    const std::string_view hash = name.substr(name.size() - std::min(name.size(), kLength));
    const bool isHash = name.size() > kLength && hash.starts_with("::h") &&
                        std::ranges::all_of(hash.substr(3), [](unsigned char c) { return std::isxdigit(c); });
    return isHash ? name.substr(0, name.size() - kLength) : name;
}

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
        name = demangleItanium(mangled);
    if (name)
        name = unescapeRust(std::move(*name)).append(linkerName.substr(end));
    return name;
}

std::string readableName(std::string_view linkerName) {
    return demangle(linkerName).value_or(std::string(linkerName));
}

} // namespace capview
