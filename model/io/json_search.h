#pragma once

#include <string_view>

/// Finding places in JSON text without parsing it: after a flaw, or where a core is to start. Each gives an index into
/// the text, or `npos`.
namespace capview::json {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view kSpace = " \n\r\t", kSpaceAndCommas = " \n\r\t,";

/// The last character before `at` that is not white space; 0 if there is none.
char charBefore(std::string_view text, std::size_t at);

/// The start of the first object that has the member `key`.
std::size_t firstEntry(std::string_view text, std::string_view key);
/// The same for the last such object.
std::size_t lastEntry(std::string_view text, std::string_view key);

/// The bracket that closes the outermost of `depth` open arrays, or objects.
std::size_t closingBracket(std::string_view text, bool isArray, std::size_t depth);

enum class StringRole { Key, Member, Item };

/// The quote that ends the string which starts the text. It is told by what follows it, since a careless writer leaves
/// quotes and backslashes unescaped.
std::size_t closingQuote(std::string_view text, StringRole role);

} // namespace capview::json
