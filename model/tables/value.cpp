#include "model/tables/value.h"

#include "model/io/quoting.h"
#include "model/text/units.h"

#include <cmath>

namespace capview {

Value Value::of(std::string_view text) {
    return text.empty() ? Value() : Value{Kind::Text, std::string(text)};
}

Value Value::of(Cost cost, int decimals) {
    return cost == kUnknown ? Value() : literal(formatExact(cost, decimals));
}

Value Value::of(Share share) {
    constexpr double kLargest = 1e14;
    return share && std::abs(*share) < kLargest ? of(Cost{std::llround(*share * 1e4)}, 4) : Value();
}

std::string Value::json() const {
    return kind == Kind::Unknown ? "null" : kind == Kind::Text ? jsonString(text) : text;
}

std::string Value::csv() const {
    return kind == Kind::Text ? csvField(text) : text;
}

Value jsonObject(const Members& members) {
    std::string text = "{";
    for (const auto& [key, value] : members)
        text.append(text.size() > 1 ? ", \"" : "\"").append(key).append("\": ").append(value.json());
    return Value::literal(text + "}");
}

Value jsonArray(const std::vector<Value>& values) {
    std::string text = "[";
    for (const Value& value : values)
        text.append(text.size() > 1 ? ", " : "").append(value.json());
    return Value::literal(text + "]");
}

} // namespace capview
