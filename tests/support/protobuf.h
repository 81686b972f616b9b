#pragma once

#include <QByteArray>

/// Protocol buffers written by hand, so that tests owe nothing to the library that reads them.
namespace capview::test::protobuf {

inline QByteArray varint(std::uint64_t value) {
    QByteArray bytes;
    for (; value >= 0x80; value >>= 7)
        bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
}

inline QByteArray number(int tag, std::int64_t value) {
    return varint(tag << 3) + varint(value);
}

inline QByteArray bytes(int tag, const QByteArray& content) {
    return varint(tag << 3 | 2) + varint(content.size()) + content;
}

/// A pprof profile of two metrics, `objects` and `wall` in milliseconds. `leaf` is inlined into `mid`.
inline QByteArray samplePprof() {
    const auto line = [](std::int64_t function) { return bytes(4, number(1, function) + number(2, 17)); };
    constexpr std::int64_t kFarId = 1LL << 40;
    QByteArray profile = bytes(1, number(1, 1) + number(2, 2)) + bytes(1, number(1, 3) + number(2, 4));
    profile += bytes(2, bytes(1, varint(kFarId) + varint(1)) + bytes(2, varint(2) + varint(30)));
    profile += bytes(2, number(1, 77) + number(1, 1) + number(2, 1) + number(2, 5));
    profile += bytes(2, number(1, 77) + number(1, 1) + number(2, 4) + number(2, -2));
    profile += bytes(2, bytes(2, varint(8) + varint(1)));
    profile += bytes(3, number(1, 9) + number(5, 8));
    profile += bytes(4, number(1, 1) + number(2, 9) + line(500));
    profile += bytes(4, number(1, kFarId) + number(2, 9) + line(7) + line(60));
    profile += bytes(4, number(1, 77) + number(3, 0xbeef));
    profile += bytes(5, number(1, 500) + number(2, 5)) + bytes(5, number(1, 60) + number(3, 6)) +
               bytes(5, number(1, 7) + number(2, 7));
    for (const char* text : {"", "objects", "count", "wall", "milliseconds", "main", "mid", "leaf", "/opt/mill"})
        profile += bytes(6, text);
    return profile + number(10, 2'500'000'000);
}

} // namespace capview::test::protobuf
