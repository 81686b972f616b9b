#pragma once

#include "model/base/cache_line.h"
#include "model/io/scan.h"

#include <algorithm>
#include <functional>
#include <list>
#include <vector>

namespace capview {

/// A string or a number. Writers disagree about which of the two ids and times are, so each reads as the other.
class JsonValue {
public:
    explicit JsonValue(std::string_view text) : text_(text) {}
    explicit JsonValue(Decimal number) : number_(number), isNumber_(true) {}

    std::optional<Decimal> number() const {
        // Copied by its parts, since copying the whole of what was just written stalls the processor.
        if (isNumber_)
            return Decimal{number_.digits, number_.exponent};
        const std::optional<Decimal> parsed = parseDecimal(text_);
        return parsed ? std::optional(Decimal{parsed->digits, parsed->exponent}) : std::nullopt;
    }
    /// `kUnknown` unless it is a whole number.
    std::int64_t integer() const { return isNumber_ && number_.exponent == 0 ? number_.digits : anyInteger(); }
    void copyTo(std::string& text) const;

private:
    std::int64_t anyInteger() const;

    std::string_view text_;
    Decimal number_;
    bool isNumber_ = false;
};

constexpr std::string_view kItems = "[]", kAnyKey = "*";

/// A place in a JSON document, with what to do there. A reader names the places it wants, and the rest is skipped.
/// All is called on the reader's thread, in the file's order.
/// All cores read the places, so these share no cache line with what the reader's thread writes.
class alignas(kCacheLine) JsonPlace {
public:
    std::function<void(const JsonValue&)> onValue;
    std::function<void()> onBegin;               ///< Of an object or an array.
    std::function<void()> onEnd;                 ///< Not called for one that is damaged or cut off.
    std::function<void(std::string_view)> onKey; ///< For an object whose keys are data.
    std::function<void()> onDamage;              ///< In place of `onEnd`, for an entry that is skipped.

    JsonPlace() = default;
    JsonPlace(const JsonPlace&) = delete;
    JsonPlace& operator=(const JsonPlace&) = delete;

    /// An object's member; `kItems` for an array's items, and `kAnyKey` for all members.
    JsonPlace& operator[](std::string_view key);
    /// The items of a long array of objects, each of which has the member `key`. That tells where an entry starts, so
    /// that a damaged one is skipped alone, and all cores can share the array.
    JsonPlace& entries(std::string_view key);
    /// Empty unless this is such an array.
    std::string_view entryKey() const { return entryKey_; }
    /// Treats a member as another place is treated, which may be one that encloses it.
    void link(std::string_view key, JsonPlace& place) { members_.push_back({key, &place}); }
    const JsonPlace* find(std::string_view key) const {
        for (const auto& [name, place] : members_)
            if (name.size() == key.size() && std::equal(name.begin(), name.end(), key.begin(), std::equal_to()))
                return place;
        return !members_.empty() && members_.front().key == kAnyKey ? members_.front().place : nullptr;
    }

    void into(std::string& text);
    void into(std::int64_t& integer);
    void into(std::optional<Decimal>& number);

private:
    struct alignas(kCacheLine) Member {
        std::string_view key;
        JsonPlace* place;
    };

    std::vector<Member> members_;
    std::list<JsonPlace> owned_;
    std::string_view entryKey_;
};

} // namespace capview
