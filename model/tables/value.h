#pragma once

#include "model/base/cost.h"

#include <vector>

namespace capview {

/// A cell for other programs to read.
struct Value {
    enum class Kind { Unknown, Literal, Text };
    Kind kind = Kind::Unknown;
    std::string text;

    /// A number, or a piece of JSON.
    static Value literal(std::string text) { return {Kind::Literal, std::move(text)}; }
    /// Empty text is unknown.
    static Value of(std::string_view text);
    static Value of(Cost cost, int decimals = 0);
    static Value of(Share share);
    static Value flag(bool isSet) { return literal(isSet ? "true" : "false"); }

    std::string json() const;
    std::string csv() const;
};

/// Keys and values, in order.
using Members = std::vector<std::pair<std::string, Value>>;
Value jsonObject(const Members& members);
Value jsonArray(const std::vector<Value>& values);

} // namespace capview
