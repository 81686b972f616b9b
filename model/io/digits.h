#pragma once

#include "model/base/cost.h"

#include <QtEndian>

#include <bit>

namespace capview {

/// A run of digits, which are found and added up eight at a time, without a branch for each.
struct Digits {
    static constexpr int kMost = 16;

    Cost value;
    int count;

    /// Those that end at `end`, before which there must be `kMost` bytes. Of a longer run, it gives the last `kMost`.
    [[gnu::always_inline]] static Digits before(const char* end) {
        const Digits low = inWordBefore(end);
        if (low.count < kInWord) [[likely]]
            return low;
        const Digits high = inWordBefore(end - kInWord);
        return {high.value * 100'000'000 + low.value, high.count + kInWord};
    }

private:
    static constexpr int kInWord = 8;

    [[gnu::always_inline]] static Digits inWordBefore(const char* end) {
        constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
        std::uint64_t word = qFromLittleEndian<std::uint64_t>(end - kInWord) ^ kOnes * '0';
        const std::uint64_t others = (((word & kOnes * 0x7f) + kOnes * (0x80 - 10)) | word) & kOnes * 0x80;
        const int bits = std::countl_zero(others);
        word &= ~(~std::uint64_t{0} >> bits / 2 >> bits / 2);
        // Neighbours are joined into pairs, fours and the whole.
        word = word * (1 + (10 << 8)) >> 8 & 0x00ff'00ff'00ff'00ff;
        word = word * (1 + (100 << 16)) >> 16 & 0x0000'ffff'0000'ffff;
        return {static_cast<Cost>(word * (1 + (10'000ULL << 32)) >> 32), bits / 8};
    }
};

} // namespace capview
