#include "model/io/json_run.h"

#include "model/base/limits.h"
#include "model/io/digits.h"
#include "model/io/json_search.h"
#include "model/io/json_string.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <cctype>
#include <utility>

namespace capview::json {
namespace {

using rapidjson::SizeType;

// Numbers come as text, because a double would round a time since 1970.
constexpr unsigned kOptions = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                              rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseCommentsFlag |
                              rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;

/// How much text must follow a flaw before it is taken that no entry does.
constexpr std::size_t kLookAhead = 1 << 20;

/// Turns a run's text into tokens. RapidJSON cannot start in mid-document or go on after a flaw, so each time it is
/// started on a few brackets that lead to the position.
class Parser {
public:
    explicit Parser(Run& run) : run_(run), text_(run.text), open_(run.position.open) {
        const std::size_t room = std::string_view(R"({"":)").size() * (open_.size() + 1) + Digits::kMost;
        run.scratch.assign(room, ' ').append(text_);
        copy_ = run.scratch.data() + room;
        if (const auto list = std::ranges::find_if(open_, &Open::hasEntries); list != open_.end())
            list_ = list - open_.begin();
    }

    void parse() {
        for (;;) {
            const rapidjson::ParseResult result = parseFromMark();
            if (stop_ == text_.size() && (result || endsAfterWholeNumber())) {
                mark(stop_);
                break;
            }
            if (stop_ == text_.size() && !run_.isLast)
                break;
            if (stop_ < text_.size() && open_.size() > limits::kJsonDepthAtFlaw)
                limits::refuse(limits::kJsonDepthAtFlaw, "levels of nesting around a flaw in JSON");
            if (!passComma() && !mendStrings() && !skipDamage(result.Code()))
                break;
        }
        run_.tokens.resize(tokensAtMark_);
        run_.position.open = open_;
        run_.used = afterCommas(mark_);
        run_.lines = lineAt(run_.used);
    }

    // NOLINTBEGIN(readability-identifier-naming): these are what RapidJSON calls.
    using Ch = char;
    bool StartObject() { return begin(false); }
    bool StartArray() { return begin(true); }
    bool EndObject(SizeType) { return end(); }
    bool EndArray(SizeType) { return end(); }
    bool Null() { return literal("null", {}); }
    bool Bool(bool value) { return value ? literal("true", "true") : literal("false", "false"); }
    bool Int(int) { return false; }
    bool Uint(unsigned) { return false; }
    bool Int64(std::int64_t) { return false; }
    bool Uint64(std::uint64_t) { return false; }
    bool Double(double) { return false; }

    bool RawNumber(const char* start, SizeType size, bool) {
        markItem(start);
        if (!next_ || !next_->onValue)
            return true;
        if (const Digits digits = Digits::before(start + size); std::cmp_equal(digits.count, size)) {
            add(Token::Number, next_, digits.value);
            return true;
        }
        const std::optional<Decimal> number = parseDecimal({start, size});
        if (!number) {
            addDamage(start - copy_, "a value is not a number");
            return addText({});
        }
        add(Token::Number, next_, number->digits, number->exponent);
        return true;
    }

    bool String(const char* start, SizeType size, bool) {
        markItem(start - 1);
        return addText(meant(start, size));
    }

    bool Key(const char* start, SizeType size, bool) {
        if (reopening_ > 0)
            return true;
        mark(start - 1 - copy_);
        const JsonPlace* object = open_.back().place;
        const std::string_view key = meant(start, size);
        if (object && object->onKey)
            add(Token::Key, object, key);
        next_ = object ? object->find(key) : nullptr;
        return true;
    }
    // NOLINTEND(readability-identifier-naming)

private:
    struct Mend {
        std::size_t start, size;
        std::string text;
    };

    /// Parsing may start again at the latest member or item, so that one which is cut or flawed is never half taken.
    void mark(std::size_t at) {
        mark_ = at;
        tokensAtMark_ = run_.tokens.size();
    }
    void markItem(const char* start) {
        if (!open_.empty() && open_.back().isArray)
            mark(start - copy_);
    }

    std::string_view meant(const char* start, SizeType size) const {
        for (const Mend& mend : mends_)
            if (start == copy_ + mend.start)
                return mend.text;
        return {start, size};
    }

    void add(Token::Kind kind, const JsonPlace* place, std::int64_t first = 0, int second = 0) {
        // Filled where it lies, since copying a token that was just written stalls the processor.
        Token& token = run_.tokens.emplace_back();
        token.place = place;
        token.first = first;
        token.second = second;
        token.kind = kind;
    }
    void add(Token::Kind kind, const JsonPlace* place, std::string_view text) {
        add(kind, place, std::ssize(run_.strings), static_cast<int>(text.size()));
        run_.strings += text;
    }
    bool addText(std::string_view text) {
        if (next_ && next_->onValue)
            add(Token::Text, next_, text);
        return true;
    }

    bool literal(std::string_view spelling, std::string_view text) {
        markItem(stream_.src_ - spelling.size());
        return addText(text);
    }

    bool begin(bool isArray) {
        if (reopening_ > 0) {
            --reopening_;
            return true;
        }
        if (open_.size() >= limits::kJsonDepth)
            limits::refuse(limits::kJsonDepth, "levels of nesting in JSON");
        const std::size_t at = stream_.src_ - copy_;
        if (open_.empty())
            next_ = run_.root;
        else if (open_.size() - 1 == list_)
            inEntry_ = at + 1;
        else if (list_ != npos && startsEntryOnALine(at))
            return false;
        if (next_ && next_->onBegin)
            add(Token::Begin, next_);
        Open& opened = open_.emplace_back();
        opened.place = next_;
        opened.items = isArray && next_ ? next_->find(kItems) : nullptr;
        opened.isArray = isArray;
        if (list_ == npos && open_.back().hasEntries())
            list_ = open_.size() - 1;
        next_ = open_.back().items;
        mark(at + 1);
        return true;
    }

    bool end() {
        if (open_.empty())
            return true;
        if (const JsonPlace* place = open_.back().place; place && place->onEnd)
            add(Token::End, place);
        open_.pop_back();
        if (list_ == open_.size())
            list_ = npos;
        run_.position.isAfterDocument = open_.empty();
        next_ = open_.empty() ? nullptr : open_.back().items;
        mark(stream_.src_ + 1 - copy_);
        return true;
    }

    [[gnu::flatten]] rapidjson::ParseResult parseStream() { return reader_.Parse<kOptions>(stream_, *this); }

    rapidjson::ParseResult parseFromMark() {
        run_.tokens.resize(tokensAtMark_);
        // The parser changes the text that it reads.
        if (mark_ < stop_)
            text_.copy(copy_ + mark_, stop_ - mark_, mark_);
        std::erase_if(mends_, [this](const Mend& mend) { return mend.start < mark_; });
        for (const Mend& mend : mends_) {
            std::fill_n(copy_ + mend.start, mend.size, '?');
            copy_[mend.start + mend.size] = '"';
        }
        std::string brackets = run_.position.isAfterDocument ? "[]" : "";
        for (const Open& open : open_)
            brackets += open.isArray ? "[" : &open == &open_.back() ? "{" : R"({"":)";
        reopening_ = open_.size() + run_.position.isAfterDocument;
        next_ = open_.empty() ? nullptr : open_.back().items;
        if (!open_.empty())
            mark_ = afterCommas(mark_);
        stream_ = rapidjson::InsituStringStream(copy_ + mark_ - brackets.size());
        brackets.copy(stream_.src_, brackets.size());
        const rapidjson::ParseResult result = parseStream();
        stop_ = stream_.src_ - copy_;
        return result;
    }

    bool endsAfterWholeNumber() const {
        return !run_.isLast && !open_.empty() && open_.back().isArray && text_.ends_with(',') &&
               text_.find_first_not_of("0123456789.-+eE", mark_) == text_.size() - 1;
    }

    /// A comma too many or too few costs nothing, except between values that are known by their position.
    bool passComma() {
        if (open_.empty() || stop_ == text_.size())
            return false;
        const char before = charBefore(text_, stop_), at = text_[stop_];
        const JsonPlace* items = open_.back().items;
        const bool isStray = at == ',' && contains(",[{", {&before, 1}) && !(items && items->onValue);
        const bool isMissing = at == '{' && before == '}' && open_.back().isArray && !isInEntry();
        if (!isStray && !isMissing)
            return false;
        if (!run_.isLines || open_.size() > 1)
            run_.flaws.push_back({Flaw::Comma, lineAt(stop_), {}});
        mark(stop_);
        return true;
    }

    /// Looks for a flawed string between the mark and where the parser stopped.
    bool mendStrings() {
        if (open_.empty() || open_.size() > limits::kJsonDepthAtFlaw)
            return false;
        const std::string_view passed = text_.substr(0, stop_);
        for (std::size_t at = passed.find('"', mark_); at != npos; at = passed.find('"', at + 1)) {
            const StringRole role = open_.back().isArray           ? StringRole::Item
                                    : charBefore(text_, at) == ':' ? StringRole::Member
                                                                   : StringRole::Key;
            const std::size_t end = closingQuote(text_.substr(at), role);
            if (end == npos)
                return false;
            const bool isMended = std::ranges::find(mends_, at + 1, &Mend::start) != mends_.end();
            if (!isMended && !parsedString(std::string(text_.substr(at, end + 1)))) {
                // Without one of its own keys an entry could pass for another, such as one of another thread.
                if (role == StringRole::Key && open_.size() > 1 && open_[open_.size() - 2].hasEntries())
                    return false;
                mends_.push_back({at + 1, end - 1, mendedString(text_.substr(at + 1, end - 1))});
                run_.flaws.push_back({Flaw::String, lineAt(at), {}});
                return true;
            }
            at += end;
        }
        return false;
    }

    /// The one rule for all other flaws: the entry is skipped. Outside entries, the rest of the array or object is.
    bool skipDamage(rapidjson::ParseErrorCode code) {
        const std::size_t kept = list_ == npos ? open_.size() : list_ + 1;
        const std::size_t resume = open_.empty() ? npos : endOfDamage(kept);
        if (resume == npos) {
            run_.isStopped = open_.empty() || run_.isLast;
            // A writer that appends to an array may never close it.
            const bool isUnclosed = open_.size() == 1 && open_.back().isArray && afterCommas(mark_) == text_.size();
            if (run_.isStopped && !isUnclosed)
                addDamage(stop_, stop_ == text_.size() ? "the file is cut off" : "reading stopped" + because(code));
            return false;
        }
        addDamage(std::min(stop_, text_.substr(0, resume).find_last_not_of(kSpace)),
                  (list_ == npos ? "the rest of an array or object is skipped" : "an entry is skipped") +
                      because(code));
        run_.tokens.resize(tokensAtMark_);
        if (list_ != npos) {
            const Open& list = open_[list_];
            const bool lostItsBrace =
                !isInEntry() && contains(text_.substr(mark_, resume - mark_), list.place->entryKey());
            if (lostItsBrace && list.items->onBegin)
                add(Token::Begin, list.items);
            if ((isInEntry() || lostItsBrace) && list.items->onDamage)
                add(Token::Damage, list.items);
        }
        open_.resize(kept);
        mends_.clear();
        mark(resume);
        return true;
    }

    /// The start of the next entry, or the end of the last of the `kept` arrays and objects.
    std::size_t endOfDamage(std::size_t kept) const {
        if (open_.size() > limits::kJsonDepthAtFlaw)
            return npos;
        const Open& outer = open_[kept - 1];
        // An entry that is cut short takes the next ones in, before the parser finds anything wrong.
        const std::size_t from = isInEntry() ? inEntry_ : mark_;
        const std::size_t found = list_ == npos ? npos : firstEntry(text_.substr(from), outer.place->entryKey());
        const std::size_t entry = found == npos ? npos : from + found;
        if (entry != npos && (entry <= stop_ || charBefore(text_, entry) != '['))
            return entry;
        if (stop_ == text_.size() || (entry == npos && !run_.isLast && text_.size() - mark_ < kLookAhead))
            return npos;
        const auto depth = std::count_if(open_.begin() + static_cast<std::ptrdiff_t>(kept) - 1, open_.end(),
                                         [&](const Open& open) { return open.isArray == outer.isArray; });
        const std::size_t bracket = closingBracket(text_.substr(mark_, entry - mark_), outer.isArray, depth);
        return bracket == npos ? entry : mark_ + bracket;
    }

    bool isInEntry() const { return list_ != npos && open_.size() > list_ + 1; }

    /// Where entries have a line each, one inside another shows that the outer one was cut short.
    bool startsEntryOnALine(std::size_t at) const {
        constexpr std::size_t kReach = 4096;
        return at > 0 && text_[at - 1] == '\n' &&
               firstEntry(text_.substr(at, kReach), open_[list_].place->entryKey()) == 0;
    }

    std::size_t afterCommas(std::size_t at) const {
        return std::min(text_.find_first_not_of(kSpaceAndCommas, at), text_.size());
    }

    static std::string because(rapidjson::ParseErrorCode code) {
        if (code == rapidjson::kParseErrorNone || code == rapidjson::kParseErrorTermination)
            return code == rapidjson::kParseErrorNone ? ": a zero byte" : ": it is cut short";
        std::string cause = rapidjson::GetParseError_En(code);
        cause.front() = static_cast<char>(std::tolower(cause.front()));
        cause.pop_back();
        return ": " + cause;
    }

    [[gnu::noinline]] void addDamage(std::size_t at, std::string what) {
        run_.flaws.push_back({Flaw::Damage, lineAt(at), std::move(what)});
    }

    std::uint64_t lineAt(std::size_t at) {
        const std::string_view between =
            text_.substr(std::min(at, counted_), std::max(at, counted_) - std::min(at, counted_));
        const int step = std::exchange(counted_, at) < at ? 1 : -1;
        for (std::size_t end = between.find('\n'); end != npos; end = between.find('\n', end + 1))
            line_ += step;
        return line_;
    }

    Run& run_;
    std::string_view text_;
    char* copy_;             ///< Of the text, for the parser, with room for brackets and `Digits` before it.
    std::vector<Open> open_; ///< A copy, since the run's own lies among what other cores write.
    rapidjson::Reader reader_;
    rapidjson::InsituStringStream stream_{nullptr};
    const JsonPlace* next_ = nullptr; ///< Where the next value goes; null if nowhere.
    std::size_t reopening_ = 0, mark_ = 0, tokensAtMark_ = 0, stop_ = 0, counted_ = 0;
    std::size_t list_ = npos; ///< The outermost open array that has entries.
    std::size_t inEntry_ = 0; ///< Just past the start of its latest entry.
    std::int64_t line_ = 0;
    std::vector<Mend> mends_;
};

} // namespace

void Run::parse() {
    reclaim(tokens);
    std::ranges::fill(strings, 0);
    strings.clear();
    flaws.clear();
    isStopped = false;
    Parser(*this).parse();
}

void Run::deliver() const {
    for (const Token& token : tokens) {
        const auto text = [&] { return std::string_view(strings.data() + token.first, token.second); };
        switch (token.kind) {
        case Token::Begin:
            token.place->onBegin();
            break;
        case Token::End:
            token.place->onEnd();
            break;
        case Token::Damage:
            token.place->onDamage();
            break;
        case Token::Key:
            token.place->onKey(text());
            break;
        case Token::Text:
            token.place->onValue(JsonValue(text()));
            break;
        case Token::Number:
            token.place->onValue(JsonValue(Decimal{token.first, token.second}));
            break;
        }
    }
}

} // namespace capview::json
