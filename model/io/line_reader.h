#pragma once

#include "model/io/input.h"

namespace capview {

/// What ends the lines of a text: LF, or CR if it has only those.
char separatorOf(std::string_view text);

inline std::string_view withoutCarriageReturns(std::string_view line) {
    while (line.ends_with('\r'))
        line.remove_suffix(1);
    return line;
}

/// Splits text into lines that end in LF, CRLF or CR, without copying those that lie within one block.
class LineReader {
public:
    explicit LineReader(Input& input);
    /// Over text that is already in memory, such as an input's head. Its lines are valid while the text is.
    explicit LineReader(std::string_view text);

    /// The next line without its ending, valid until the next call. False at the end.
    bool next(std::string_view& line) {
        const std::size_t end = block_.find(separator_);
        if (end != std::string_view::npos) [[likely]] {
            line = block_.substr(0, end);
            block_.remove_prefix(end + 1);
        } else if (!joinAcrossBlocks(line)) {
            return false;
        }
        line = withoutCarriageReturns(line);
        ++number_;
        return true;
    }

    /// The next lines, few enough to stay in a core's cache, with their endings. They are not counted. False at the
    /// end.
    bool nextRun(std::string& text);

    /// Some of the text that follows, which may be none. Valid until the next call.
    std::string_view upcoming() const { return block_; }

    /// The number of the line last given, from 1.
    std::uint64_t number() const { return number_; }
    /// Whether the line last given ran to the end of the text with no line ending, and so may be cut.
    bool isUnterminated() const { return unterminated_; }

private:
    bool joinAcrossBlocks(std::string_view& line);

    Input* input_ = nullptr;
    std::string_view block_;
    std::string joined_;
    char separator_;
    std::uint64_t number_ = 0;
    bool unterminated_ = false;
};

} // namespace capview
