#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace capview::recorder {

/// Keeps empty parts, but for one after the last separator.
std::vector<std::string> split(std::string_view text, char separator);
/// Leaves out empty parts.
template <typename Parts>
std::string joined(const Parts& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts)
        text.append(text.empty() || part.empty() ? "" : separator).append(part);
    return text;
}

/// With a blank for each control character.
std::string oneLine(std::string_view text);

std::string hexDigits(std::uint64_t value);
inline std::string twoHexDigits(unsigned char byte) {
    return hexDigits(0x100 + byte).substr(1);
}
inline std::string hexadecimal(std::uint64_t value) {
    return "0x" + hexDigits(value);
}

} // namespace capview::recorder
