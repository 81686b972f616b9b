#include "model/io/json_reader.h"

#include "model/io/byte_cursor.h"
#include "model/io/line_reader.h"

#include <nlohmann/json.hpp>

#include <memory_resource>

namespace capview {
namespace {

constexpr auto npos = std::string_view::npos;

/// The parser appends to its string byte by byte, which for `std::string` would be a call into the library each time.
using Text = std::pmr::string;
using Json = nlohmann::basic_json<std::map, std::vector, Text>;

bool isSpace(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/// Takes the parser's events to their places. After a flaw it starts a new parser on text that reopens the brackets.
class Walker {
public:
    Walker(ByteCursor& cursor, const JsonPlace& root) : cursor_(cursor), next_(&root) {}

    void walk(Notices& notices) {
        while (!parse() && (mend(notices) || resume(notices))) {
        }
    }

    /// For a value on a line of its own, after which there is nothing to resume.
    void walkLine(Notices& notices) {
        while (!parse())
            if (!mend(notices))
                return notices.addDamage(cursor_.line(), "all or part of it is skipped, because of " + cause_);
    }

    // The parser's interface.
    bool null() { return value(JsonValue("")); }
    bool boolean(bool) { return true; }
    bool binary(Json::binary_t&) { return true; }
    bool string(std::string_view text) { return value(JsonValue(text)); }
    bool number_integer(std::int64_t number) { return value(JsonValue(Decimal{number})); }
    bool number_unsigned(std::uint64_t number) {
        return std::in_range<Cost>(number) ? number_integer(number) : value(JsonValue(std::to_string(number)));
    }
    bool number_float(double, std::string_view text) {
        // The text has every digit, which a double would round, but it has the locale's decimal mark.
        const auto number = next_ ? parseDecimal(text, contains(text, ",") ? ',' : '.') : std::nullopt;
        return !number || value(JsonValue(*number));
    }
    bool start_object(std::size_t) { return begin(false); }
    bool start_array(std::size_t) { return begin(true); }
    bool end_object() { return end(); }
    bool end_array() { return end(); }

    bool key(std::string_view name) {
        if (reopening_ > 0)
            return true;
        const JsonPlace* object = open_.back().place;
        if (std::exchange(startsEntry_, false) && firstKeys_.size() < kMostFirstKeys && !isFirstKey(name))
            firstKeys_.emplace_back(name);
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

    /// Parses to the end of the document or to a flaw, and says which.
    bool parse() {
        constexpr bool kStrict = true, kIgnoreComments = true;
        return Json::sax_parse(ByteCursor::Iterator{&cursor_}, {&cursor_}, this, Json::input_format_t::json, kStrict,
                               kIgnoreComments);
    }

    /// Repairs the flaw that stopped the parser if it is a slip that writers make, and says whether it was.
    bool mend(Notices& notices) {
        if (cursor_.hasEnded())
            return false;
        const std::uint64_t line = cursor_.line();
        const bool inArray = !open_.empty() && open_.back().isArray;
        if (inArray && cause_.starts_with("unexpected ']'"))
            return reopen("]");
        if (!open_.empty() && cause_.starts_with("unexpected '}'; expected string"))
            return reopen("null}");
        if (!open_.empty() && skipNotANumber()) {
            if (next_ && next_->onValue)
                notices.addDamage(line, "a value is not a number");
            const JsonPlace* place = next_;
            reopen("null");
            next_ = place;
            return true;
        }
        if (inArray && cause_.starts_with("unexpected '{'")) {
            notices.addDamage(line, "a comma is missing");
            return reopen("{");
        }
        return false;
    }

    /// Reports any other flaw, and says whether parsing can go on.
    bool resume(Notices& notices) {
        const std::uint64_t line = cursor_.line();
        if (cursor_.hasEnded()) {
            // A writer that appends to an array may never close it.
            if (open_.size() != 1 || !open_.back().isArray || !cause_.starts_with("unexpected end"))
                notices.addDamage(line, "the file is cut off");
            return false;
        }
        const bool resumed = resumeAtNextObject();
        notices.addDamage(line,
                          (resumed ? "skipped to the next entry" : "reading stopped") + (", because of " + cause_));
        return resumed;
    }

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

    /// Python writes `NaN`, `Infinity` and `-Infinity`, at whose first letter the parser stops.
    bool skipNotANumber() {
        const auto skipAll = [this](std::string_view rest) {
            return std::ranges::all_of(rest, [this](char c) { return skip(c); });
        };
        return cause_.starts_with("invalid") && (skipAll("aN") || skipAll("nfinity"));
    }

    bool skip(char c) {
        const bool found = cursor_.hasMore() && cursor_.peek() == c;
        if (found)
            cursor_.advance();
        return found;
    }

    ByteCursor& cursor_;
    const JsonPlace* next_; ///< Where the next value goes; null if nowhere.
    std::vector<Open> open_;
    std::size_t list_ = npos; ///< The outermost open array that can be resumed.
    std::vector<std::string> firstKeys_;
    std::size_t reopening_ = 0;
    bool startsEntry_ = false;
    std::string cause_;
};

} // namespace

void readJson(Input& input, const JsonPlace& root, Notices& notices) {
    ByteCursor cursor(input);
    Walker(cursor, root).walk(notices);
}

void readJsonLines(Input& input, const JsonPlace& place, Notices& notices) {
    LineReader lines(input);
    for (std::string_view line; lines.next(line);) {
        // Some writers end each line as if it were in an array.
        line = line.substr(0, line.find_last_not_of(", \t") + 1);
        if (ByteCursor cursor(line, lines.number()); !line.empty())
            Walker(cursor, place).walkLine(notices);
    }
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
    ByteCursor cursor(head);
    Notices unwanted;
    Walker(cursor, root).walk(unwanted);
    return found;
}

} // namespace capview
