#pragma once

#include <string>
#include <string_view>

/// Text from a profile may hold any bytes. These keep it mere text wherever it goes.
namespace capview {

/// Valid UTF-8 on one line, with control characters spelt out as `\x1b`.
std::string printable(std::string_view text);
/// A CSV field that a spreadsheet will not take for a formula.
std::string csvField(std::string_view text);
/// A JSON string, with its quotes.
std::string jsonString(std::string_view text);

} // namespace capview
