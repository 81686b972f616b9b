#include "model/formats/pstats/marshal.h"

#include "model/base/room.h"
#include "model/io/scan.h"

#include <QtEndian>

#include <array>
#include <cmath>

namespace capview::pstats {
namespace {

using Value = Marshal::Value;
using Kind = Value::Kind;

constexpr std::uint8_t kIsReferredTo = 0x80;
constexpr int kDeepest = 200;

void require(bool isSound) {
    if (!isSound)
        throw Marshal::Flaw();
}

Value numberOf(double number) {
    Value value{Kind::Number};
    value.number = number;
    return value;
}

Value rangeOf(Kind kind, std::size_t start, std::size_t size) {
    Value value{kind, false, static_cast<std::uint32_t>(size)};
    value.start = start;
    return value;
}

Value referredTo(const std::vector<Value>& values, std::size_t index) {
    require(index < values.size());
    return values[index];
}

} // namespace

Marshal::Marshal(std::string_view bytes) : bytes_(bytes), flagged_(bytes.starts_with('{') ? 0 : 1) {}

double Marshal::number(const Value& value) {
    require(value.kind == Kind::Number && std::isfinite(value.number));
    return value.number;
}

std::string_view Marshal::text(const Value& value) const {
    require(value.kind == Kind::Text);
    return bytes_.substr(value.start, value.size);
}

std::span<const Value> Marshal::items(const Value& value, Kind kind) const {
    require(value.kind == kind);
    return std::span(value.isKept ? keptItems_ : items_).subspan(value.start, value.size);
}

std::string_view Marshal::take(std::size_t size) {
    require(size <= bytes_.size() - position_);
    position_ += size;
    return bytes_.substr(position_ - size, size);
}

template <typename Number>
Number Marshal::take() {
    return qFromLittleEndian<Number>(&take(sizeof(Number)).front());
}

Value Marshal::read(int depth) {
    const auto type = take<std::uint8_t>();
    if (!(type & kIsReferredTo))
        return readOfType(static_cast<char>(type), depth);
    // A container gets its number before its items do.
    const std::size_t index = flagged_.size();
    append(flagged_, {});
    ++openKept_;
    const Value value = readOfType(static_cast<char>(type ^ kIsReferredTo), depth);
    --openKept_;
    return flagged_[index] = value;
}

Value Marshal::readOfType(char type, int depth) {
    switch (type) {
    case '0':
        return {Kind::End};
    case 'N':
    case 'T':
    case 'F':
    case '.':
        return {};
    case 'y':
        take(2 * sizeof(double));
        return {};
    case 'i':
        return numberOf(take<std::int32_t>());
    case 'I':
        return numberOf(static_cast<double>(take<std::int64_t>()));
    case 'l':
        return readLongInteger();
    case 'g':
        return numberOf(take<double>());
    case 'f': {
        const std::optional<Decimal> number = parseDecimal(take(take<std::uint8_t>()));
        return number ? numberOf(number->toDouble()) : Value();
    }
    case 'z':
    case 'Z':
        return readText(take<std::uint8_t>());
    case 'a':
    case 'A':
    case 's':
    case 'u':
        return readText(take<std::uint32_t>());
    case 't':
        return interned_.emplace_back(readText(take<std::uint32_t>()));
    case 'r':
        return referredTo(flagged_, take<std::uint32_t>());
    case 'R':
        return referredTo(interned_, take<std::uint32_t>());
    case ')':
        return readItems(Kind::Tuple, take<std::uint8_t>(), depth);
    case '(':
    case '[':
    case '>':
        return readItems(Kind::Tuple, take<std::uint32_t>(), depth);
    case '{':
        return readItems(Kind::Dictionary, bytes_.size(), depth);
    case ':':
        return readItems(Kind::Tuple, 3, depth);
    case 'c':
        return readCode(depth);
    default:
        throw Flaw();
    }
}

Value Marshal::readText(std::size_t size) {
    take(size);
    return rangeOf(Kind::Text, position_ - size, size);
}

Value Marshal::readItems(Kind kind, std::size_t most, int depth) {
    require(depth < kDeepest);
    const std::size_t first = open_.size();
    while (open_.size() - first < most) {
        const Value item = read(depth + 1);
        if (item.kind == Kind::End)
            break;
        append(open_, item);
    }
    std::vector<Value>& items = openKept_ > 0 ? keptItems_ : items_;
    Value value = rangeOf(kind, items.size(), open_.size() - first);
    value.isKept = openKept_ > 0;
    require(kind == Kind::Tuple ? value.size == most : value.size % 2 == 0);
    makeRoom(items, value.size);
    items.insert(items.end(), open_.end() - value.size, open_.end());
    open_.resize(first);
    return value;
}

/// `python -m profile` names its outermost entry by the whole compiled script. That stands for its file's name here.
Value Marshal::readCode(int depth) {
    require(depth < kDeepest);
    // It starts with four to six numbers, by version. In a script's code all but the last two are 0.
    if (codeNumbers_ == 0) {
        const std::size_t firstSet = bytes_.substr(position_, 32).find_first_not_of('\0');
        require(firstSet != std::string_view::npos);
        codeNumbers_ = firstSet / 4 + 2;
    }
    take(4 * codeNumbers_);
    std::array<Value, 8> parts;
    for (Value& part : parts)
        part = read(depth + 1);
    const bool isSince311 = parts[4].kind == Kind::Text;
    take<std::int32_t>();
    for (int tables = isSince311 ? 2 : 1; tables > 0; --tables)
        read(depth + 1);
    return parts[isSince311 ? 5 : 6];
}

/// Digits of 15 bits, lowest first. Their count bears the sign.
Value Marshal::readLongInteger() {
    constexpr int kBits = 15, kMostDigits = 5;
    const std::int64_t count = take<std::int32_t>();
    if (std::abs(count) > kMostDigits) {
        take(2 * std::abs(count));
        return {};
    }
    double number = 0;
    for (int digit = 0; digit < std::abs(count); ++digit)
        number += std::ldexp(take<std::uint16_t>(), kBits * digit);
    return numberOf(count < 0 ? -number : number);
}

} // namespace capview::pstats
