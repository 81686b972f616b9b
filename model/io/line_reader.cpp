#include "model/io/line_reader.h"

#include "model/base/limits.h"

#include <utility>

namespace capview {

char separatorOf(std::string_view text) {
    return text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1 ? '\r' : '\n';
}

LineReader::LineReader(Input& input) : input_(&input), separator_(separatorOf(input.head())) {}

LineReader::LineReader(std::string_view text) : block_(text), separator_(separatorOf(text)) {}

bool LineReader::nextRun(std::string& text) {
    constexpr std::size_t kRunBytes = 200 << 10;
    text.clear();
    while (input_ && text.size() + block_.size() < kRunBytes) {
        text += block_;
        block_ = input_->read();
        if (block_.empty())
            return !text.empty();
    }
    const std::size_t whole = block_.rfind(separator_) + 1;
    text += block_.substr(0, whole);
    block_.remove_prefix(whole);
    if (std::string_view line; whole == 0 && joinAcrossBlocks(line))
        text.append(line).push_back(separator_);
    return !text.empty();
}

bool LineReader::joinAcrossBlocks(std::string_view& line) {
    if (!input_) {
        line = std::exchange(block_, {});
        unterminated_ |= !line.empty();
        return !line.empty();
    }
    joined_ = block_;
    for (;;) {
        block_ = input_->read();
        const std::size_t end = block_.find(separator_);
        joined_ += block_.substr(0, end);
        if (joined_.size() > limits::kLineBytes)
            limits::refuse(limits::kLineBytes >> 20, "MiB in one line");
        line = joined_;
        if (block_.empty()) {
            unterminated_ |= !line.empty();
            return !line.empty();
        }
        if (end != std::string_view::npos) {
            block_.remove_prefix(end + 1);
            return true;
        }
    }
}

} // namespace capview
