#pragma once

#include <QtEndian>

#include <cstdint>
#include <string_view>

namespace capview::perf {

/// Takes the fields of a record in turn. Past its end they are zero or empty, and it counts as short.
class Fields {
public:
    Fields() = default;
    Fields(std::string_view bytes, bool isBigEndian) : rest_(bytes), isBigEndian_(isBigEndian) {}

    std::uint16_t u16() { return take<quint16>(); }
    std::uint32_t u32() { return take<quint32>(); }
    std::uint64_t u64() { return take<quint64>(); }

    std::string_view bytes(std::uint64_t count, std::size_t each = 1) {
        if (count > rest_.size() / each) {
            isShort_ = true;
            return rest_ = {};
        }
        const std::string_view taken = rest_.substr(0, count * each);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    Fields part(std::uint64_t count, std::size_t each = 1) { return {bytes(count, each), isBigEndian_}; }
    /// All that is left, up to a zero byte.
    std::string_view text() const { return rest_.substr(0, rest_.find('\0')); }
    /// A text after its length.
    std::string_view countedText() { return part(u32()).text(); }

    std::size_t size() const { return rest_.size(); }
    bool isShort() const { return isShort_; }
    bool isBigEndian() const { return isBigEndian_; }

private:
    template <typename Number>
    Number take() {
        const std::string_view stored = bytes(sizeof(Number));
        if (stored.empty())
            return 0;
        return isBigEndian_ ? qFromBigEndian<Number>(stored.data()) : qFromLittleEndian<Number>(stored.data());
    }

    std::string_view rest_;
    bool isBigEndian_ = false, isShort_ = false;
};

} // namespace capview::perf
