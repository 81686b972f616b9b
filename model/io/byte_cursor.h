#pragma once

#include "model/base/limits.h"
#include "model/io/input.h"

#include <iterator>
#include <utility>

namespace capview {

/// An input's bytes one at a time, with room to put some text in front of them.
class ByteCursor {
public:
    explicit ByteCursor(Input& input) : input_(&input) {}
    explicit ByteCursor(std::string_view text, std::uint64_t line = 1)
        : start_(text.data()), at_(start_), end_(at_ + text.size()), line_(line) {}

    bool hasMore() { return at_ != end_ || refill(); }
    char peek() const { return *at_; }
    void advance() { ++at_; }
    bool hasEnded() const { return ended_; }
    void noteValue() { bytesSinceValue_ = 0; }

    std::uint64_t line() {
        countLines();
        return line_;
    }

    void prepend(std::string text) {
        countLines();
        if (!inPrefix_)
            rest_ = {at_, end_};
        prefix_ = std::move(text);
        inPrefix_ = true;
        show(prefix_);
    }

    struct Iterator {
        using iterator_category = std::input_iterator_tag;
        using value_type = char;
        using difference_type = std::ptrdiff_t;
        using pointer = const char*;
        using reference = char;

        ByteCursor* cursor;
        char operator*() const { return cursor->peek(); }
        Iterator& operator++() {
            cursor->advance();
            return *this;
        }
        bool operator==(const Iterator&) const { return !cursor->hasMore(); }
    };

private:
    void show(std::string_view text) {
        start_ = at_ = text.data();
        end_ = at_ + text.size();
    }

    void countLines() {
        const std::string_view passed(std::exchange(start_, at_), at_);
        for (std::size_t at = passed.find('\n'); at != std::string_view::npos; at = passed.find('\n', at + 1))
            ++line_;
    }

    [[gnu::noinline]] bool refill() {
        countLines();
        std::string_view next = std::exchange(inPrefix_, false) ? rest_ : std::string_view();
        if (next.empty() && input_)
            next = input_->read();
        bytesSinceValue_ += next.size();
        if (bytesSinceValue_ > limits::kJsonValueBytes)
            limits::refuse(limits::kJsonValueBytes >> 20, "MiB in one JSON value");
        show(next);
        ended_ = next.empty();
        return !ended_;
    }

    Input* input_ = nullptr;
    const char *start_ = nullptr, *at_ = nullptr, *end_ = nullptr;
    std::string prefix_;
    std::string_view rest_;
    bool inPrefix_ = false, ended_ = false;
    std::uint64_t line_ = 1, bytesSinceValue_ = 0;
};

} // namespace capview
