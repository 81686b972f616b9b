#include "model/io/json_reader.h"

#include "model/limits.h"

#include <nlohmann/json.hpp>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

bool isSpace(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/// An input's bytes one at a time, with room to put some text in front of them.
class Cursor {
public:
    explicit Cursor(Input& input) : input_(&input) {}
    explicit Cursor(std::string_view text) : start_(text.data()), at_(start_), end_(at_ + text.size()) {}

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

        Cursor* cursor;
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
        for (std::size_t at = passed.find('\n'); at != npos; at = passed.find('\n', at + 1))
            ++line_;
    }

    [[gnu::noinline]] bool refill() {
        countLines();
        std::string_view next = std::exchange(inPrefix_, false) ? rest_ : std::string_view();
        if (next.empty() && input_)
            next = input_->read();
        if ((bytesSinceValue_ += next.size()) > limits::kJsonValueBytes)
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

/// Takes the parser's events to their places. After a flaw it starts a new parser on text that reopens the brackets.
class Walker {
public:
    Walker(Cursor& cursor, const JsonPlace& root) : cursor_(cursor), next_(&root) {}

    void parse() { hasFlaw_ = !nlohmann::json::sax_parse(Cursor::Iterator{&cursor_}, {&cursor_}, this); }

    /// Reports the flaw that stopped the parser, if any, and says whether parsing can go on.
    bool recover(Notices& notices) {
        if (!hasFlaw_)
            return false;
        const std::uint64_t line = cursor_.line();
        if (cursor_.hasEnded()) {
            // A writer that appends to an array may never close it.
            if (open_.size() != 1 || !open_.back().isArray || !cause_.starts_with("unexpected end"))
                notices.add(line, "the file is cut off");
            return false;
        }
        const bool inArray = !open_.empty() && open_.back().isArray;
        if (inArray && cause_.starts_with("unexpected ']'"))
            return reopen("]");
        if (inArray && cause_.starts_with("unexpected '{'")) {
            notices.add(line, "a comma is missing");
            return reopen("{");
        }
        const bool resumed = resumeAtNextObject();
        notices.add(line, (resumed ? "skipped to the next entry" : "reading stopped") + (", because of " + cause_));
        return resumed;
    }

    // The parser's interface.
    bool null() { return true; }
    bool boolean(bool) { return true; }
    bool binary(nlohmann::json::binary_t&) { return true; }
    bool string(std::string& text) { return value(JsonValue(text)); }
    bool number_integer(std::int64_t number) { return value(JsonValue(Decimal{number})); }
    bool number_unsigned(std::uint64_t number) {
        return std::in_range<Cost>(number) ? number_integer(number) : value(JsonValue(std::to_string(number)));
    }
    bool number_float(double, const std::string& text) {
        // The text has every digit, which a double would round, but it has the locale's decimal mark.
        const auto number = next_ ? parseDecimal(text, contains(text, ",") ? ',' : '.') : std::nullopt;
        return !number || value(JsonValue(*number));
    }
    bool start_object(std::size_t) { return begin(false); }
    bool start_array(std::size_t) { return begin(true); }
    bool end_object() { return end(); }
    bool end_array() { return end(); }

    bool key(std::string& name) {
        if (reopening_ > 0)
            return true;
        const JsonPlace* object = open_.back().place;
        if (std::exchange(startsEntry_, false) && firstKeys_.size() < kMostFirstKeys && !isFirstKey(name))
            firstKeys_.push_back(name);
        if (object && object->onKey)
            object->onKey(name);
        next_ = object ? object->find(name) : nullptr;
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const std::exception& error) {
        std::string_view words = error.what();
        const std::size_t dash = words.find(" - ");
        words.remove_prefix(dash == npos ? words.find("] ") + 2 : dash + 3);
        cause_ = words.substr(0, std::min<std::size_t>(words.find("; last read"), 200));
        return false;
    }

private:
    static constexpr std::size_t kMostFirstKeys = 16;

    struct Open {
        const JsonPlace *place, *items;
        bool isArray;
    };

    static bool isResumable(const Open& open) {
        return open.isArray && open.place && open.place->afterFlaw != JsonPlace::AfterFlaw::Stop;
    }
    bool isFirstKey(std::string_view name) const { return std::ranges::find(firstKeys_, name) != firstKeys_.end(); }

    bool value(const JsonValue& value) {
        cursor_.noteValue();
        // A number that runs to the end of the file may have lost digits.
        if (next_ && next_->onValue && !cursor_.hasEnded())
            next_->onValue(value);
        return true;
    }

    bool begin(bool isArray) {
        if (reopening_ > 0) {
            --reopening_;
            return true;
        }
        if (open_.size() >= limits::kJsonDepth)
            limits::refuse(limits::kJsonDepth, "levels of nesting in JSON");
        startsEntry_ = !open_.empty() && open_.size() - 1 == list_;
        open_.push_back({next_, isArray && next_ ? next_->find(kItems) : nullptr, isArray});
        if (list_ == npos && isResumable(open_.back())) {
            list_ = open_.size() - 1;
            firstKeys_.clear();
        }
        if (next_ && next_->onBegin)
            next_->onBegin();
        next_ = open_.back().items;
        return true;
    }

    bool end() {
        if (const JsonPlace* place = open_.back().place; place && place->onEnd)
            place->onEnd();
        open_.pop_back();
        if (list_ == open_.size())
            list_ = npos;
        startsEntry_ = false;
        next_ = open_.empty() ? nullptr : open_.back().items;
        return true;
    }

    bool reopen(const std::string& then) {
        constexpr std::size_t kDeepest = 100;
        if (open_.size() > kDeepest)
            limits::refuse(kDeepest, "levels of nesting around a flaw in JSON");
        std::string text;
        for (const Open& open : open_)
            text += open.isArray ? "[" : "{\"\":";
        reopening_ = open_.size();
        next_ = open_.back().items;
        cursor_.prepend(text + then);
        return true;
    }

    /// Brackets cannot be trusted after a flaw, so the next entry is told by starting as the earlier ones did.
    bool resumeAtNextObject() {
        if (list_ == npos ||
            (list_ + 1 == open_.size() && open_.back().place->afterFlaw == JsonPlace::AfterFlaw::ResumeIfCounted))
            return false;
        open_.resize(list_ + 1);
        while (cursor_.hasMore()) {
            cursor_.noteValue();
            if (!skip('{')) {
                cursor_.advance();
                continue;
            }
            while (cursor_.hasMore() && isSpace(cursor_.peek()))
                cursor_.advance();
            if (!skip('"'))
                continue;
            std::string name;
            for (; cursor_.hasMore() && std::isalpha(static_cast<unsigned char>(cursor_.peek())); cursor_.advance())
                name += cursor_.peek();
            if ((firstKeys_.empty() || isFirstKey(name)) && skip('"'))
                return reopen("{\"" + name + '"');
        }
        return false;
    }

    bool skip(char c) {
        const bool found = cursor_.hasMore() && cursor_.peek() == c;
        if (found)
            cursor_.advance();
        return found;
    }

    Cursor& cursor_;
    const JsonPlace* next_; ///< Where the next value goes; null if nowhere.
    std::vector<Open> open_;
    std::size_t list_ = npos; ///< The outermost open array that can be resumed.
    std::vector<std::string> firstKeys_;
    std::size_t reopening_ = 0;
    bool startsEntry_ = false, hasFlaw_ = false;
    std::string cause_;
};

} // namespace

void readJson(Input& input, const JsonPlace& root, Notices& notices) {
    Cursor cursor(input);
    Walker walker(cursor, root);
    do
        walker.parse();
    while (walker.recover(notices));
}

bool hasJsonPath(std::string_view head, std::initializer_list<std::string_view> paths) {
    bool found = false;
    JsonPlace root;
    for (std::string_view path : paths) {
        JsonPlace* place = &root;
        for (std::size_t slash = 0; slash != npos; path.remove_prefix(slash + 1))
            place = &(*place)[path.substr(0, slash = path.find('/'))];
        place->onBegin = [&] { found = true; };
        place->onValue = [&](const JsonValue&) { found = true; };
    }
    Cursor cursor(head);
    Walker(cursor, root).parse();
    return found;
}

} // namespace capview
