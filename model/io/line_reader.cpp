#include "model/io/line_reader.h"

#include "model/limits.h"

namespace capview {
namespace {

char separatorOf(std::string_view text) {
    return text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1 ? '\r' : '\n';
}

} // namespace

LineReader::LineReader(Input& input) : input_(&input), separator_(separatorOf(input.head())) {}

LineReader::LineReader(std::string_view text) : block_(text), separator_(separatorOf(text)) {}

bool LineReader::joinAcrossBlocks(std::string_view& line) {
    joined_ = block_;
    for (;;) {
        block_ = input_ ? input_->read() : std::string_view();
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
