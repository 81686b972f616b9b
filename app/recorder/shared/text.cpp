#include "app/recorder/shared/text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace capview::recorder {

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    while (!text.empty()) {
        parts.emplace_back(text.substr(0, text.find(separator)));
        text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
    }
    return parts;
}

std::string oneLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
    return line;
}

std::string hexDigits(std::uint64_t value) {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
}

} // namespace capview::recorder
