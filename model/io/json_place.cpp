#include "model/io/json_place.h"

#include <QByteArray>

namespace capview {

std::int64_t JsonValue::anyInteger() const {
    const std::optional<Decimal> value = number();
    if (!value || value->exponent > 0)
        return kUnknown;
    if (value->exponent == 0)
        return value->digits;
    const Cost whole = value->scaled(0);
    return shifted(whole, -value->exponent) == value->digits ? whole : kUnknown;
}

void JsonValue::copyTo(std::string& text) const {
    if (!isNumber_)
        text = text_;
    else if (const std::int64_t whole = integer(); whole != kUnknown)
        text = std::to_string(whole);
    else
        text = QByteArray::number(number_.toDouble(), 'g', 15).toStdString();
}

JsonPlace& JsonPlace::operator[](std::string_view key) {
    for (const auto& [name, place] : members_)
        if (name == key)
            return *place;
    link(key, owned_.emplace_back());
    return owned_.back();
}

JsonPlace& JsonPlace::entries(std::string_view key) {
    entryKey_ = key;
    return (*this)[kItems];
}

void JsonPlace::into(std::string& text) {
    onValue = [&text](const JsonValue& value) { value.copyTo(text); };
}

void JsonPlace::into(std::int64_t& integer) {
    onValue = [&integer](const JsonValue& value) { integer = value.integer(); };
}

void JsonPlace::into(std::optional<Decimal>& number) {
    onValue = [&number](const JsonValue& value) { number = value.number(); };
}

} // namespace capview
