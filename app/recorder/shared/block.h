#pragma once

#include "app/recorder/shared/text.h"

#include <string>

namespace capview::recorder {

/// One block of a dump. See docs/cap-format.md.
class Block {
public:
    /// Returns the line's number.
    std::size_t add(const std::vector<std::string>& cells) {
        for (const std::string_view cell : cells) {
            for (const unsigned char letter : cell) {
                if (letter < ' ' || letter == '%' || letter == '"' || letter == 0x7f)
                    lines_.append("%").append(twoHexDigits(letter));
                else
                    lines_ += static_cast<char>(letter);
            }
            lines_ += '\t';
        }
        lines_.back() = '\n';
        return ++count_;
    }
    std::string next() const { return std::to_string(count_ + 1); }
    std::string named(const std::string& name) const {
        return count_ ? '[' + name + "]\t" + std::to_string(count_) + '\n' + lines_ + '\n' : "";
    }

private:
    std::string lines_;
    std::size_t count_ = 0;
};

} // namespace capview::recorder
